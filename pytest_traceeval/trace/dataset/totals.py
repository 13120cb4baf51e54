"""Checking a dataset's counts against its build report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...findings import Finding
from ...values.canonical import Json
from ...values.limits import Limits, read_within
from ...values.reading import Unreadable
from ...values.text.one_line import count, printable
from ..integrity import RESTORE
from .files import locate
from .rows import RowPlace
from .shards import stream

REPORT = "build_report.json"


def against_build_report(root: Path, places: Sequence[RowPlace], limits: Limits) -> Iterator[Finding]:
    """Check the numbers of rows against those that the build report states."""
    try:
        by_task, by_shard = _stated(read_within(locate(root, REPORT), limits))
    except Unreadable as error:
        yield Finding("trace-integrity", f"The counts cannot be checked: {error.at(REPORT)}.", remedy=RESTORE)
        return
    wrong = [
        *_differences(by_task, Counter(place.task for place in places if place.task is not None)),
        *_differences(by_shard, Counter(place.shard for place in places if place.shard is not None)),
    ]
    for shard, stated in by_shard.items():
        try:
            # Records that no row points at are seen nowhere else. This decompresses, and parses nothing.
            if (held := sum(1 for _ in stream(root, shard, limits.line_bytes))) != stated:
                wrong.append(f"{shard}: the report says {stated:,}; the shard holds {count(held, 'line')}")
        except Unreadable as error:
            wrong.append(f"{shard}: {error.cause}")
    if wrong:
        message = f"The dataset does not hold what {REPORT} says was built:"
        yield Finding("trace-integrity", message, tuple(map(printable, wrong)), RESTORE)


def _stated(report: Json) -> tuple[Mapping[str, int], Mapping[str, int]]:
    try:
        by_task = dict(report["accepted_counts_by_task"].items())
        by_shard = {
            str(shard["shard_id"]): shard["record_count"]
            for shard in report["trace_shard_manifest"]["shards"]
        }
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("it has no valid accepted_counts_by_task and trace_shard_manifest") from None
    if any(type(number) is not int for number in (*by_task.values(), *by_shard.values())):
        raise Unreadable("one of its counts is not an integer")
    return by_task, by_shard


def _differences(stated: Mapping[str, int], rows: Counter[str]) -> Iterator[str]:
    for name in sorted({*stated, *rows}):
        if stated.get(name, 0) != rows[name]:
            yield f"{name}: the report says {stated.get(name, 0):,}; found {count(rows[name], 'row')}"
