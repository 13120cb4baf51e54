"""Scoring a file of predictions against a dataset's rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from statistics import fmean

from ...errors import TraceevalError
from ...values.canonical import Json
from ...values.reading import Unreadable
from ...values.text.one_line import brief
from ..dataset.files import read_image
from ..dataset.folder import Dataset
from ..dataset.lines import JsonLines, parse_object
from ..dataset.rows import ROWS, RowPlace, index
from ..value_types import ANNOTATION_TYPES, annotation_faults
from .responses import Prediction, read_response
from .rewards import Formula, Scores, score


@dataclass(frozen=True, slots=True)
class Scored:
    """One row of the dataset, with the scores of its prediction."""

    key: str
    instance_id: str
    task: str
    query_id: str
    scores: Scores | None
    """None where there is no prediction."""


class PairedRows:
    """A dataset's rows, each paired with its prediction. Every mistake is a TraceevalError."""

    def __init__(self, root: Path, predictions: Path) -> None:
        self._rows, self._path = root / ROWS, predictions
        with _blaming(self._rows):
            self._dataset = Dataset(root)
        self.row_places = list(index(self._dataset.rows))
        if bad := next((place for place in self.row_places if place.fault), None):
            raise TraceevalError(f"{self._rows}:{bad.line}: {bad.fault}")
        with _blaming(predictions):
            self._lines = JsonLines(predictions)
        self._predicted = self._pair()
        if not self._predicted:
            raise TraceevalError(f"{predictions}: it holds no prediction")

    def scored(self, formula: Formula) -> Iterator[Scored]:
        """Yield each row with its scores, in the dataset's order."""
        for place in self.row_places:
            with _blaming(self._rows, place.line):
                row, scores = self._dataset.row(place), None
                if place in self._predicted:
                    prediction = _prediction(parse_object(self._lines.at(self._predicted[place][1])))
                    scores = self._score(prediction, row, formula)
            yield Scored(str(place.key), place.instance_id, row["task"], row["query_id"], scores)

    def _score(self, prediction: Prediction, row: Json, formula: Formula) -> Scores:
        gold, size = row["annotation_gt"], None
        if (layers := ANNOTATION_TYPES.get(gold["type"])) is None:
            raise Unreadable(f"the annotation type {brief(gold['type'])} is unknown")
        if fault := next(annotation_faults(layers, gold["value"], None, "annotation_gt.value"), None):
            raise Unreadable(fault)
        if layers[-1] != "bbox":
            path = row["images"][0]["path"]
            image = read_image(self._dataset.root, path)
            if (size := image.size) is None:
                raise Unreadable(f"points are scored by the size of the image {path}, but {image.fault}")
        return score(prediction, row, size, formula)

    def _pair(self) -> dict[RowPlace, tuple[int, int]]:
        """Return the line number and the offset of each row's prediction."""
        known = {
            "instance_id": {place.instance_id: place for place in self.row_places},
            "key": {str(place.key): place for place in self.row_places},
        }
        paired: dict[RowPlace, tuple[int, int]] = {}
        for line, offset, text in self._lines:
            with _blaming(self._path, line):
                value = parse_object(text)
                if (place := _named_in(value, known)) in paired:
                    raise Unreadable(
                        f"line {paired[place][0]} is a prediction for the same instance; keep one"
                    )
                _check_fields(value)
            paired[place] = line, offset
        return paired


@contextmanager
def _blaming(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise TraceevalError(Unreadable(error.cause, line or error.line).at(str(path))) from None


def _named_in(value: Json, known: dict[str, dict[str, RowPlace]]) -> RowPlace:
    for field, places in known.items():
        if field in value:
            if not isinstance(value[field], str) or value[field] not in places:
                raise Unreadable(f"the dataset has no instance with the {field} {brief(value[field], 160)}")
            return places[value[field]]
    raise Unreadable('it names no instance; give "instance_id", or "key" as <task>/<instance_seed>')


def _check_fields(value: Json) -> None:
    if ("response" in value) == ("answer" in value or "annotation" in value):
        raise Unreadable('give either "response", the model\'s text, or "answer" and "annotation"')
    if not isinstance(value.get("response"), str | None):
        raise Unreadable(f'"response" is {brief(value["response"])}, not a string')


def _prediction(value: Json) -> Prediction:
    if "response" in value:
        return read_response(value["response"] or "")
    return Prediction(
        value.get("answer"), value.get("annotation"), frozenset({"answer", "annotation"} & set(value))
    )


def report(scored: Sequence[Scored], formula: Formula) -> dict[str, Json]:
    """Return the mean scores by task and query. A missing prediction scores 0, so omitting gains nothing."""
    tasks = {
        task: {**_means(rows), "queries": {query: _means(part) for query, part in _grouped(rows, "query_id")}}
        for task, rows in _grouped(scored, "task")
    }
    instances = [
        {"key": one.key, "instance_id": one.instance_id, "scores": one.scores and asdict(one.scores)}
        for one in scored
    ]
    return {
        "format": 1,
        "formula": asdict(formula),
        "overall": _means(scored),
        "tasks": tasks,
        "instances": instances,
    }


def _grouped(scored: Iterable[Scored], field: str) -> list[tuple[str, list[Scored]]]:
    groups = defaultdict(list)
    for one in scored:
        groups[getattr(one, field)].append(one)
    return sorted(groups.items())


def _means(scored: Sequence[Scored]) -> dict[str, Json]:
    means = {f.name: fmean(getattr(one.scores or Scores(), f.name) for one in scored) for f in fields(Scores)}
    return {"instances": len(scored), "missing": sum(one.scores is None for one in scored), **means}
