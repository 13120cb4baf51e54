"""An input on trial, which is not yet a case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..suites.case import Case
from ..suites.entries import Vocabulary
from ..suites.listing import FOUND
from ..suites.suite import Suite
from ..values.canonical import Json, compact, digest


@dataclass(frozen=True, eq=False)
class Specimen:
    input: Json
    origin: Case | None = None
    """The case that it was made from. A scope places it by that one's key and tags."""
    terms: Mapping[str, Json] = field(default_factory=dict)
    """Further fields of a case, as a file would give them."""

    @cached_property
    def text(self) -> str:
        # Not the canonical text, since a subject sees the order of keys.
        return compact([self.input, self.terms])

    @property
    def identity(self) -> str:
        return digest([self.text, self.origin and self.origin.key])

    @property
    def size(self) -> tuple[int, str]:
        return len(self.text), self.text

    def as_case(self, suite: Suite) -> Case:
        """Raises ValueError where the terms are not those of a case."""
        parts: dict[str, Any] = {"settle": suite.settle, "variants": suite.variants}
        if self.terms:
            parts = Vocabulary(replace(suite, fields=None)).parts_of(self.terms)
        origin = self.origin or Case(f"{FOUND}/input", None, suite.folder / FOUND / "input.json")
        return replace(
            Case(origin.key, self.input, origin.file, origin.line, tags=origin.tags, repeat=origin.repeat),
            **parts,
        )
