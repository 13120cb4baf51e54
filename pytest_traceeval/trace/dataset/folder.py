"""A dataset folder, read one instance at a time."""

from pathlib import Path

from ...values.canonical import Json
from ...values.limits import DEFAULTS, Limits
from ...values.reading import Unreadable, check_nesting
from ..hashing import Record, read_record
from .lines import JsonLines, parse_object
from .rows import ROWS, RowPlace, row_fault
from .shards import Shards


class Dataset:
    """Reads a dataset's rows and records on demand. Raises Unreadable where the rows cannot be read."""

    def __init__(self, root: Path, limits: Limits = DEFAULTS) -> None:
        self._limits = limits
        self.root = root.resolve()
        self.rows = JsonLines(self.root / ROWS, limits)
        self._shards = Shards(self.root, limits.line_bytes)
        self._last: tuple[RowPlace, dict[str, Json], Record] | None = None

    def row(self, place: RowPlace) -> dict[str, Json]:
        """Read an instance's row again from its place in the file."""
        try:
            row = parse_object(self.rows.at(place.offset), self._limits)
            if row.get("instance_id") == place.instance_id and not row_fault(row):
                return row
        except Unreadable:
            pass
        raise Unreadable(f"{ROWS} changed while it was being read")

    def load(self, place: RowPlace) -> tuple[dict[str, Json], Record]:
        """Read an instance's row and record. The last is kept, since its output and its checks need it."""
        if self._last is None or self._last[0] is not place:
            self._last = None
            row = self.row(place)
            shard, index = row["trace_ref"]["shard_id"], row["trace_ref"]["line_index"]
            try:
                line = self._shards.line(shard, index)
                check_nesting(line.decode("utf-8", "replace"), self._limits.nesting)
                self._last = place, row, read_record(line)
            except Unreadable as error:
                raise Unreadable(f"traces/{shard}, line_index {index}: {error.cause}") from None
        return self._last[1:]
