"""Validating a dataset's rows, and indexing them so that they need not stay in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from sys import intern

from ...values.canonical import Json
from ...values.reading import Unreadable
from ...values.text.one_line import brief
from ..value_types import TYPE_NAMES
from .lines import JsonLines, parse_object

ROWS = "train_instances.jsonl"

_TYPED = {"type": str, "value": object}
_SHAPE = {
    **dict.fromkeys(
        ("instance_id", "instance_version", "domain", "scene_id", "task", "query_id", "prompt"), str
    ),
    "instance_seed": int,
    "prompt_variants": dict,
    "images": list,
    "answer_gt": _TYPED,
    "annotation_gt": _TYPED,
    "reward_contract": {"answer": {"type": str}, "annotation": {"type": str}},
    "versions": dict,
    "trace_ref": {"shard_id": str, "line_index": int, "trace_record_hash": str},
}
_IMAGE = dict.fromkeys(("image_id", "format", "path", "image_hash"), str)


@dataclass(frozen=True, slots=True)
class RowPlace:
    """A row's position in the file, and the fields that checks of the whole dataset need."""

    line: int
    offset: int
    task: str | None = None
    seed: int | None = None
    instance_id: str = ""
    shard: str | None = None
    answer: str | None = None
    """The answer, formatted for a message."""
    fault: str | None = None
    """Why the row cannot be used."""

    @property
    def key(self) -> str | None:
        """Its case's key, `TASK/SEED`. None if its task could not be read."""
        return None if self.task is None else f"{self.task}/{self.seed}"


def index(rows: JsonLines) -> Iterator[RowPlace]:
    """Read the rows once, and yield the place of each."""
    ids: dict[str, int] = {}
    keys: dict[tuple[str, int], int] = {}
    for line, offset, text in rows:
        try:
            row = parse_object(text, rows.limits)
        except Unreadable as error:
            yield RowPlace(line, offset, fault=error.cause)
            continue
        task, seed = row.get("task"), row.get("instance_seed")
        fault = row_fault(row)
        if not isinstance(task, str) or type(seed) is not int:
            yield RowPlace(line, offset, fault=fault)
            continue
        task = intern(task)
        first = keys.setdefault((task, seed), line)
        if fault:
            yield RowPlace(line, offset, task, seed, fault=fault)
            continue
        if (twin := ids.setdefault(row["instance_id"], line)) != line:
            fault = f"it repeats the instance_id of line {twin}"
        elif first != line:
            fault = f"it repeats the task and instance_seed of line {first}"
        shard, answer = intern(row["trace_ref"]["shard_id"]), intern(_shown(row["answer_gt"]["value"]))
        yield RowPlace(line, offset, task, seed, row["instance_id"], shard, answer, fault)


def row_fault(row: Mapping[str, Json]) -> str | None:
    """Describe the row's first missing or mistyped field. None if there is none."""
    if fault := _fault(row, _SHAPE, ""):
        return fault
    if not row["images"]:
        return "images is empty"
    for number, image in enumerate(row["images"]):
        if fault := _fault(image, _IMAGE, f"images[{number}]"):
            return fault
    return _fault(row["prompt_variants"], dict.fromkeys(row["prompt_variants"], str), "prompt_variants")


def _fault(value: Json, shape: Json, at: str) -> str | None:
    sort = dict if isinstance(shape, dict) else shape
    if sort is not object and type(value) is not sort:
        return f"{at} is {brief(value)}, not {TYPE_NAMES[sort]}"
    for key, inner in shape.items() if isinstance(shape, dict) else ():
        place = f"{at}.{key}" if at else key
        if key not in value:
            return f"it has no {place}"
        if fault := _fault(value[key], inner, place):
            return fault
    return None


def _shown(answer: Json) -> str:
    return brief(int(answer) if isinstance(answer, float) and answer.is_integer() else answer, width=1000)
