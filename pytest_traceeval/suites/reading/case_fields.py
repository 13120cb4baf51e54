"""Parsing the fields of one record of a case file."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...errors import suggest
from ...values.canonical import Json
from ...values.numbers import is_number
from ..case import OneOf, OtherInput, Raises, Xfail
from ..settings import shapes
from ..settings.shapes import Misread, several, text, within
from ..suite import Suite

EXPECTATIONS = ("error", "any_of", "expected")
FIELDS = (
    "cases",
    "id",
    "input",
    "tags",
    "skip",
    "xfail",
    "settle",
    "variants",
    "repeat",
    "exact",
    *EXPECTATIONS,
)


class Vocabulary:
    """Reads records by the field names that a suite uses, which `[fields]` may change."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        given = dict(suite.fields or {})
        taken = {name for names in given.values() for name in ([names] if isinstance(names, str) else names)}
        self._ours = (*FIELDS, *suite.kind.case_fields)
        self.input = given.pop("input", "input")
        # A default name that `[fields]` maps to another field loses its default meaning.
        self._names = {ours: ours for ours in self._ours if ours not in taken and ours != "input"}
        self._names.update({ours: str(theirs) for ours, theirs in given.items()})
        self._meanings = {theirs: ours for ours, theirs in self._names.items()}
        self.cases = self._names.get("cases")
        self.id = self._names.get("id")

    def inherit(self, group: Mapping[str, Json], record: Mapping[str, Json]) -> dict[str, Json]:
        """Merge a group's fields into a record. The record's fields and expectation win; tags add up."""
        merged = {name: value for name, value in group.items() if name not in (self.id, self.cases)}
        if self.expects(record):
            merged = {
                name: value for name, value in merged.items() if self._meanings.get(name) not in EXPECTATIONS
            }
        tags = self._names.get("tags", "")
        both = [*_listed(merged[tags]), *_listed(record[tags])] if tags in merged and tags in record else None
        return {**merged, **record, **({tags: both} if both else {})}

    def id_of(self, record: Mapping[str, Json]) -> str:
        """Return the record's id as text, or an empty string if it has none."""
        value = record.get(self.id or "")
        if type(value) not in (str, type(None)) and not is_number(value):
            raise Misread((str(self.id),), "must be text or a number")
        return "" if value is None else str(value)

    def input_of(self, record: Mapping[str, Json]) -> Json:
        """Return the record's input. Raises ValueError if it has none."""
        if isinstance(self.input, str):
            if self.input in record:
                return record[self.input]
        elif present := {name: record[name] for name in self.input if name in record}:
            return present
        self.refuse_unknown(record)
        names = self.input if isinstance(self.input, str) else " or ".join(self.input)
        raise ValueError(f"it has no {names}")

    def refuse_unknown(self, record: Mapping[str, Json]) -> None:
        """Raise ValueError for a field that no case has, unless the suite maps its own fields."""
        if self._suite.fields is None:
            for name in record:
                if name not in self._ours and name not in ("description", "$schema") and name[:2] != "x-":
                    bare = ' If the whole file is one input, set input = "$" in [fields].'
                    hint = (
                        bare
                        if self._meanings.keys().isdisjoint(record.keys() - {"id"}) and "input" not in record
                        else ""
                    )
                    raise ValueError(f"unknown field {name!r}. {suggest(name, self._ours)}{hint}")

    def expects(self, record: Mapping[str, Json]) -> bool:
        """Whether the record has an expectation."""
        return self._expectation_field(self._translate(record)) is not None

    def is_skipped(self, record: Mapping[str, Json]) -> bool:
        """Whether the record asks to be skipped."""
        return bool(record.get(self._names.get("skip", "")))

    def parts_of(self, record: Mapping[str, Json]) -> dict[str, Any]:
        """Return the arguments of `Case` that the record gives, other than its id and input."""
        self.refuse_unknown(record)
        suite, fields = self._suite, self._translate(record)
        fields.pop("id", None)
        for ours in ("skip", "xfail", "error"):
            if isinstance(value := fields.get(ours), str) and value.strip().lower() == "false":
                raise Misread(
                    (self._names[ours],), "this text would count as true; write false without quotes"
                )
        parts: dict[str, Any] = {"settle": suite.settle, "variants": suite.variants, "written_fields": fields}
        if isinstance(error := fields.get("error"), dict) and "error" in (suite.fields or ()):
            # In another project's format, an error object may have any keys. It then means "any error".
            fields["error"] = error if error.keys() & {"type", "match"} else True
        if expectation := self._expectation_field(fields):
            parts["expectation"] = within(
                self._names[expectation], _PARSERS[expectation], fields[expectation]
            )
        for ours, value in fields.items():
            if ours in suite.kind.case_fields:
                parts.setdefault("extra", {})[ours] = within(
                    ours, shapes.foreign(suite.kind.case_fields[ours]), value
                )
            elif ours == "variants":
                parts[ours] = within(self._names[ours], several(partial(_variant, suite)), value)
            elif ours in _PARSERS and ours not in EXPECTATIONS:
                parts[ours] = within(self._names[ours], _PARSERS[ours], value)
        if parts.get("repeat", 0) > suite.repeat:
            raise Misread((self._names["repeat"],), f"may only lower the suite's {suite.repeat}")
        return parts

    def _translate(self, record: Mapping[str, Json]) -> dict[str, Json]:
        return {self._meanings[name]: value for name, value in record.items() if name in self._meanings}

    @staticmethod
    def _expectation_field(fields: Mapping[str, Json]) -> str | None:
        if fields.get("error") is not None and fields["error"] is not False:
            return "error"
        return "any_of" if "any_of" in fields else "expected" if "expected" in fields else None


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _skip(value: Json) -> str | None:
    if value is None or isinstance(value, bool):
        return "skipped in its file" if value else None
    return text(value)


def _xfail(value: Json) -> Xfail | None:
    if value is None or isinstance(value, bool):
        return Xfail("expected to fail") if value else None
    if not isinstance(value, dict):
        return Xfail(text(value))
    return Xfail(**shapes.table(value, {"reason": text, "findings": several(text)}, required=("reason",)))


def _error(value: Json) -> Raises:
    """Parse `error`. A value that is not an object, such as a description, accepts any error."""
    if not isinstance(value, dict):
        return Raises()
    return Raises(**shapes.table(value, {"type": text, "match": shapes.pattern}))


def _any_of(value: Json) -> OneOf:
    if not isinstance(value, list) or not value:
        raise ValueError("must be a list of at least one output")
    return OneOf(tuple(value))


def _variant(suite: Suite, value: Json) -> str | OtherInput:
    if isinstance(value, dict):
        given = shapes.table(value, {"id": text, "input": lambda anything: anything}, required=("input",))
        return OtherInput(given.get("id", ""), given["input"])
    if text(value) not in suite.kind.variants:
        raise ValueError(
            f'{value!r} is neither {{"input": ...}} nor one of the kind\'s variants. '
            + suggest(value, suite.kind.variants)
        )
    return str(value)


_PARSERS: dict[str, shapes.Parser] = {
    "tags": several(text),
    "skip": _skip,
    "xfail": _xfail,
    "settle": shapes.settle,
    "exact": shapes.flag,
    "repeat": shapes.positive_integer,
    "error": _error,
    "any_of": _any_of,
    "expected": lambda value: OneOf((value,)),
}
