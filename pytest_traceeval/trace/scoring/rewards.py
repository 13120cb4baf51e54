"""The scores of one prediction: its answer, its annotation, its format, and their total."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...values.canonical import Json
from ..value_types import Size
from .annotations import score_annotation
from .literals import parse_literal
from .responses import Prediction


@dataclass(frozen=True)
class Formula:
    """How the scores of the parts are combined into a total."""

    form: str
    """`gated`, `additive` or `answer`."""
    answer_weight: float
    annotation_weight: float
    format_weight: float


@dataclass(frozen=True, slots=True)
class Scores:
    """The score of each part of a prediction, and their total."""

    answer: float = 0.0
    annotation: float = 0.0
    format: float = 0.0
    total: float = 0.0


def score(prediction: Prediction, row: Mapping[str, Json], size: Size | None, formula: Formula) -> Scores:
    """Score a prediction against a row. `size` is that of the row's image."""
    gold = row["annotation_gt"]
    answer = score_answer(row["answer_gt"]["type"], row["answer_gt"]["value"], prediction.answer)
    annotation = score_annotation(gold["type"], gold["value"], prediction.annotation, size)
    well_formed = float(
        prediction.keys == ({"answer"} if formula.form == "answer" else {"answer", "annotation"})
    )
    share = formula.annotation_weight / (formula.answer_weight + formula.annotation_weight)
    earned = {
        "gated": answer * (1 - share + share * annotation),
        "additive": (1 - share) * answer + share * annotation,
        "answer": answer,
    }[formula.form]
    total = (1 - formula.format_weight) * earned + formula.format_weight * well_formed
    return Scores(answer, annotation, well_formed, total)


def score_answer(answer_type: str, gold: Json, predicted: Any) -> float:
    """Return 1 if the predicted answer is the right one, and otherwise 0."""
    if answer_type != "string" and (parsed := parse_literal(predicted)) is not None:
        predicted = parsed
    try:
        # Python's own equality is the rule: 3.0 is 3, and true is 1.
        return float(_folded(gold) == _folded(predicted))
    except RecursionError:
        return 0.0


def _folded(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().lower()
    if isinstance(value, dict):
        return {_folded(str(key)): _folded(member) for key, member in value.items()}
    if isinstance(value, set):
        return sorted(map(_folded, value), key=repr)
    return list(map(_folded, value)) if isinstance(value, list | tuple) else value
