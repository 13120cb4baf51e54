"""Applies a suite's `parse` to an output, or to the value that it is compared with."""

from collections.abc import Collection
from copy import deepcopy

from ..checks.answers import UNPARSED
from ..suites.suite import Suite
from ..values.binary.blobs import Blob, join
from ..values.canonical import Json
from ..values.convert import to_json
from ..values.parsing.formats import FORMATS, read_as
from ..values.paths import Location, compiled, path_of
from ..values.reading import Unreadable


class Unparsed(Exception):
    """A part of an output cannot be parsed. The arguments are its path and the cause."""


def parsed(
    suite: Suite, output: Json, *, strict: bool = False, done: Collection[str] = ()
) -> tuple[Json, set[Location]]:
    """Apply each rule of `parse` that is not in `done`. Returns the output and the places that were parsed.

    With `strict`, a part that cannot be parsed raises Unparsed. Otherwise the error takes the part's place,
    so that it shows as a difference, and a part that is not text or bytes counts as parsed already.
    """
    places: set[Location] = set()
    if suite.errors == "snapshot" and isinstance(output, dict) and list(output) == ["raised"]:
        return output, places
    for rule in (rule for rule in suite.parse if str(rule) not in done):
        parts = {}
        for node in compiled(rule.path).finditer(output):
            if strict or isinstance(node.value, str | Blob) or rule.format not in FORMATS:
                try:
                    parts[node.location] = _read(suite, rule.format, node.value)
                except Unreadable as error:
                    if strict:
                        raise Unparsed(
                            path_of(node.location), f"it {UNPARSED} {rule.format}: {error}"
                        ) from None
                    parts[node.location] = {f"<{UNPARSED} {rule.format}: {error}>": node.value}
        # Where one part lies within another, the outer one is put in last.
        output = join(output, sorted(parts.items(), key=lambda part: -len(part[0])))
        places.update(parts)
    return output, places


def _read(suite: Suite, format: str, part: Json) -> Json:
    if format in FORMATS:
        return read_as(format, part, suite.limits)
    try:
        function = suite.kind_state[format] = suite.kind_state.get(format) or suite.imports.load(format)
        value = function(part.data if isinstance(part, Blob) else deepcopy(part))
        return to_json(value, suite.limits.nesting, blobs=True)
    except (Exception, SystemExit) as error:
        raise Unreadable(f"{type(error).__name__}: {error}") from None
