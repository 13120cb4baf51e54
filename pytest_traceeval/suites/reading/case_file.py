"""Reading one case file, in any of its shapes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...findings import Finding
from ...runs.names import SUITE_FILE
from ...values.canonical import Json, digest
from ...values.reading import Repeated, Unreadable, decode, refuse_pointer
from ..case import Case
from ..suite import Suite
from .case_fields import Vocabulary
from .cutting import cut
from .documents import Placed, holds_lines, read_document, read_lines, repeated_key
from .file_trees import DISK, Disk
from .listing import FOUND
from .on_disk import case_on_disk


@dataclass(slots=True)
class _Record:
    line: int
    prefix: str = ""
    id: str = ""
    input: Json = None
    parts: Mapping[str, Any] | None = None
    cause: str | None = None


def invalid_case(message: str) -> Finding:
    """Make the finding for a case that cannot be read."""
    return Finding(
        "invalid-case", message, remedy="Correct the file. If it holds no cases, leave it out of `files`."
    )


def read_case_file(
    suite: Suite, path: Path, file_key: str, source: Disk = DISK, golden: Path | None = None
) -> list[Case]:
    """Return every case in the file. What cannot be read comes back as a case with a problem."""
    saved = path.parent.name == FOUND and (path.parents[1] / SUITE_FILE).exists() and path.suffix == ".json"
    reader = _Reader(replace(suite, fields=None, pattern=None) if saved else suite)
    try:
        if suite.input_form in ("$file", "$dir") and not saved:
            return [case_on_disk(suite, path, file_key, source, golden)]
        records, listed = reader.read(path, decode(source.require(path, suite.limits.file_bytes)))
        if listed and golden:
            raise Unreadable("it holds a list of cases, but `golden` needs a file for each case")
    except Unreadable as error:
        problem = invalid_case(error.at(suite.project.show(path)))
        return [Case(file_key, None, path, error.line or 1, path.stem, problem=problem)]
    ids = _unique_ids(records) if listed else [records[0].id or path.stem]
    return [
        Case(
            f"{file_key}/{id}" if listed else file_key,
            record.input,
            path,
            record.line,
            id,
            problem=invalid_case(f"{suite.project.show(path)}:{record.line}: {record.cause}")
            if record.cause
            else None,
            **(record.parts or {}),
        )
        for record, id in zip(records, ids, strict=True)
    ]


class _Reader:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._names = Vocabulary(suite)

    def read(self, path: Path, text: str) -> tuple[list[_Record], bool]:
        """Return the file's records, and whether it holds a list of them."""
        limits = self._suite.limits
        refuse_pointer(text)
        if (suite := self._suite).pattern:
            parts = {"settle": suite.settle, "variants": suite.variants}
            return [
                _Record(one.line, "", one.id, one.input, parts | {"span": one.span}, one.cause)
                for one in cut(text, suite.pattern, suite.between)
            ], True
        if self._suite.fields is None and (reader := self._suite.kind.readers.get(path.suffix.lower())):
            try:
                return [self._bare(Placed(reader(self._suite, text), 1), whole_file=False)], False
            except ValueError as error:
                raise Unreadable(str(error)) from None
        if self._names.input == "$text":
            return [self._bare(Placed(text, 1), whole_file=True)], False
        if holds_lines(path):
            return [record for line in read_lines(text, limits.nesting) for record in self._line(line)], True
        if path.suffix.lower() in (".yaml", ".yml"):
            # ruamel.yaml is slow to import, so only a suite that has such a file pays for it.
            from . import yaml_documents

            document = yaml_documents.read(text, limits)
        else:
            document = read_document(text, limits.nesting)
        if self._is_bare(document.value):
            return [self._bare(document, whole_file=True)], False
        if isinstance(document.value, list):
            return [record for member in document.members() for record in self._records(member, {}, "")], True
        listed = isinstance(document.value, dict) and self._names.cases in document.value
        return list(self._records(document, {}, "")), listed

    def _line(self, line: Placed | Unreadable) -> Iterator[_Record]:
        if isinstance(line, Unreadable):
            yield _Record(line.line or 1, id=f"line-{line.line}", cause=line.cause)
        elif self._is_bare(line.value):
            yield self._bare(line, whole_file=False)
        else:
            yield from self._records(line, {}, "")

    def _is_bare(self, value: Json) -> bool:
        is_input = self._suite.kind.is_input
        return self._names.input == "$" or bool(is_input and is_input(value))

    def _bare(self, placed: Placed, *, whole_file: bool) -> _Record:
        parts = {"whole_file": whole_file, "settle": self._suite.settle, "variants": self._suite.variants}
        cause = _repeat_message(repeated_key(placed.value)) if placed.has_repeats else None
        return _Record(placed.line, input=placed.value, parts=parts, cause=cause)

    def _records(self, placed: Placed, group: Mapping[str, Json], prefix: str) -> Iterator[_Record]:
        names, own = self._names, placed.value
        record = _Record(placed.line, prefix)
        try:
            if not isinstance(own, dict):
                raise ValueError('a case is an object, such as {"input": 1, "expected": 2}')
            record.id = names.id_of(own)
            fields = names.inherit(group, own) if group else own
            if names.cases in own:
                if not isinstance(own[names.cases], list):
                    raise ValueError(f"{names.cases}: must be a list")
                if not own[names.cases] and names.expects(own):
                    raise ValueError(
                        f"it has an expectation, but `{names.cases}` makes it a group, and that is empty"
                    )
                if isinstance(own, Repeated):
                    raise ValueError(_repeat_message(own.key))
                for member in placed.members(names.cases):
                    yield from self._records(member, fields, f"{prefix}{record.id}/" if record.id else prefix)
                return
            record.input = names.input_of(fields)
            record.parts = names.parts_of(fields)
            if placed.has_repeats and not names.is_skipped(fields):
                record.cause = _repeat_message(repeated_key([own, fields]))
        except ValueError as error:
            record.cause = str(error)
        yield record


def _repeat_message(key: str | None) -> str | None:
    return None if key is None else f"the key {key!r} appears twice in one object"


def _unique_ids(records: list[_Record]) -> list[str]:
    """Return each record's id. A missing or repeated one gets the input's hash, which survives reordering."""
    uses = Counter(record.prefix + record.id for record in records if record.id)
    taken = {id for id, times in uses.items() if times == 1}
    twins: Counter[str] = Counter()
    ids = []
    for record in records:
        id = record.prefix + record.id
        if not record.id or uses[id] > 1:
            id = stem = id + ("-" if record.id else "") + digest(record.input).removeprefix("sha256:")[:10]
            while id in taken:
                twins[stem] += 1
                id = f"{stem}~{twins[stem] + 1}"
            taken.add(id)
        ids.append(id)
    return ids
