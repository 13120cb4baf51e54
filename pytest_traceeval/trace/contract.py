"""The types that a task's contract is written with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import suggest
from ..findings import Finding, Rejected
from ..suites.picture import Shape
from ..values.canonical import Json
from ..values.text.one_line import brief
from .value_types import ANNOTATION_TYPES, ANSWER_TYPES, TYPE_NAMES


@dataclass(frozen=True)
class Instance:
    """One question of a dataset, as a contract's functions receive it."""

    row: Mapping[str, Json]
    """Its line of `train_instances.jsonl`."""
    record: Mapping[str, Json]
    """Its line of the shard. Whole numbers are integers, as the record's hash has them."""

    @property
    def query_id(self) -> str:
        """Which of the task's questions is asked."""
        return str(self.row["query_id"])

    @property
    def prompts(self) -> dict[str, str]:
        """Every text that a model may be shown, by its place in the row."""
        variants = {f"prompt_variants.{name}": text for name, text in self.row["prompt_variants"].items()}
        return {"prompt": self.row["prompt"], **variants}

    def get(self, path: str) -> Json:
        """The record's value at a dotted path, or None."""
        value: Json = self.record
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def require(self, path: str, sort: type = object) -> Any:
        """The record's value at a dotted path. If it is absent or of another type, that is `trace-record`."""
        value = self.get(path)
        if value is None:
            raise Rejected(Finding("trace-record", f"The record has no {path}."))
        if not isinstance(value, sort):
            wanted = TYPE_NAMES.get(sort, sort.__name__)
            raise Rejected(Finding("trace-record", f"The record's {path} is {brief(value)}, not {wanted}."))
        return value


@dataclass(frozen=True)
class Solution:
    """The values of `answer_gt` and `annotation_gt`, as the scene gives them."""

    answer: Json
    annotation: Json


@dataclass(frozen=True, kw_only=True)
class Contract:
    """What must hold of every instance of one task, and how to work out its answer."""

    task: str
    queries: Sequence[str]
    answer_type: str
    annotation_type: str
    solve: Callable[[Instance], Solution]
    """Works from the scene alone. It raises `Rejected` where the scene has no one answer."""
    checks: Sequence[Callable[[Instance], Iterable[Finding]]] = ()
    """Further checks. One that raises `Rejected` does not stop the rest."""
    recorded: Sequence[str] = ()
    """Dotted paths that the record must hold."""
    prompt_bundle: str | None = None
    """The id of the bundle that every prompt must come from."""
    marks: Callable[[Instance], Iterable[Shape]] | None = None
    """Shapes to draw on the image. A line of a finding's details leads to the shapes with that title."""

    def __post_init__(self) -> None:
        if self.answer_type not in ANSWER_TYPES:
            raise ValueError(
                f"Unknown answer type {self.answer_type!r}. {suggest(self.answer_type, ANSWER_TYPES)}"
            )
        if self.annotation_type not in ANNOTATION_TYPES:
            nearest = suggest(self.annotation_type, ANNOTATION_TYPES)
            raise ValueError(f"Unknown annotation type {self.annotation_type!r}. {nearest}")
        for name in ("queries", "checks", "recorded"):
            # A string would match by substring, and a generator would be spent on the first instance.
            if not isinstance(getattr(self, name), list | tuple):
                raise ValueError(f"A contract's {name} must be a list or a tuple.")
        if not all(map(callable, (self.solve, *self.checks))):
            raise ValueError("A contract's solve, and each of its checks, must be a function.")
