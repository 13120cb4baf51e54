"""An input to try, which is not yet a case."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from ...suites.case import Case
from ...suites.reading.case_fields import Vocabulary
from ...suites.reading.listing import FOUND
from ...suites.suite import Suite
from ...values.canonical import Json, compact, digest


@dataclass(frozen=True, eq=False)
class Candidate:
    """An input that was generated or shrunk, with what it takes from the case it was made from."""

    input: Json
    origin: Case | None = None
    """The case that it was made from. That case's key and tags decide whether it is in the scope."""
    fields: Mapping[str, Json] = field(default_factory=dict)
    """Further fields of a case, as a file would give them."""

    @cached_property
    def text(self) -> str:
        """The input and its fields as one line of JSON."""
        # Not the canonical text, since a subject sees the order of keys.
        return compact([self.input, self.fields])

    @property
    def identity(self) -> str:
        """A hash that two candidates share only if trying them must give the same result."""
        return digest([self.text, self.origin and self.origin.key])

    @property
    def size(self) -> tuple[int, str]:
        """What shrinking makes smaller: the length of the text, and then its order."""
        return len(self.text), self.text

    def as_case(self, suite: Suite) -> Case:
        """Return it as a case of the suite. Raises ValueError where the fields are not those of a case."""
        parts: dict[str, Any] = {"settle": suite.settle, "variants": suite.variants}
        if self.fields:
            parts = Vocabulary(replace(suite, fields=None)).parts_of(self.fields)
        origin = self.origin or Case(f"{FOUND}/input", None, suite.folder / FOUND / "input.json")
        return replace(
            Case(origin.key, self.input, origin.file, origin.line, tags=origin.tags, repeat=origin.repeat),
            **parts,
        )


Reductions: TypeAlias = Callable[[Candidate], Iterable[Candidate]]
"""A function that gives smaller forms of an input."""
