"""Asks a suite's kind to measure and draw each of the outputs that a case shows side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..findings import Finding, Rejected
from ..gate.judge.evidence import observe
from ..report.html.page import Outputs, Side
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.guard import guarded
from ..suites.picture import Shape
from ..suites.suite import Control, Evidence, Suite
from ..values.binary.blobs import Blob, text_or_blob
from ..values.canonical import Json
from ..values.text.one_line import printable

_MOST_SHAPES = 50_000
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp")


@dataclass(frozen=True)
class ShownOutput:
    """An output that is to be shown, and the case that gave it."""

    name: str
    output: Json
    case: Case | None
    """None where the input that the output was made from is not known."""
    stored: Stored | None = None


def shown_output(name: str, stored: Stored, suite: Suite, case: Case | None) -> ShownOutput:
    """Return a run's output with the input that it was made from, which may not be today's."""
    if case is None or case.input_hash != stored.input_hash:
        like = case or Case(stored.key, None, suite.path)
        case = replace(like, input=stored.raw.input) if stored.raw else None
    return ShownOutput(name, stored.output, case, stored)


def place_of(suite: Suite, case: Case | None) -> str:
    """Return the file and line of a case."""
    return f"{suite.project.show(case.file)}:{case.line}" if case else ""


def outputs_of(suite: Suite, case: Case | None, outputs: Sequence[ShownOutput]) -> Outputs:
    """Measure and draw the outputs. The last is the one under review, and the first its baseline."""
    case = outputs[-1].case if outputs else case
    seen = [_observed(suite, shown) for shown in outputs]
    if seen and isinstance(last := seen[-1], Evidence):
        runs = [
            (shown.stored, Control(shown.name, one.output, one.observed, one.metrics))
            for shown, one in zip(outputs[:-1], seen, strict=False)
            if isinstance(one, Evidence) and shown.stored and shown.stored.input_hash == last.case.input_hash
        ]
        frozen = [control for stored, control in runs if stored.raw]
        seen[-1] = replace(last, baseline=runs[0][1] if runs else None, controls=frozen)
    sides = [_drawn(Side(shown.name, shown.output), one) for shown, one in zip(outputs, seen, strict=True)]
    return Outputs(sides, *_input_of(case), noise=suite.noise)


def further_sides(suite: Suite, case: Case, findings: Sequence[Finding]) -> Iterator[Side]:
    """Draw each further output that a finding is about, such as a variant's."""
    for label, given, output in {one.further[0]: one.further for one in findings if one.further}.values():
        shown = ShownOutput(label, output, replace(case, input=given))
        yield _drawn(Side(label, output), _observed(suite, shown))


def _input_of(case: Case | None) -> tuple[Json, str]:
    """Return the input and its title. For an input that is a path, return the content of the files."""
    if case is None or case.problem or not case.stores_input:
        return None, ""
    if case.on_disk is None:
        return case.input, "Input"
    try:
        if case.file.is_dir():
            content: Json = {name: _content(case.file / name) for name in case.on_disk.members or ()}
        else:
            content = _content(case.file)
    except OSError as error:
        return case.input, f"Input, which cannot be read now: {error.strerror}"
    return content, f"Input: {case.input}"


def _content(file: Path) -> str | Blob:
    return text_or_blob(file.read_bytes(), file.name)


def _observed(suite: Suite, shown: ShownOutput) -> Evidence | str:
    """Return the kind's observation of an output, or a sentence on why there is none."""
    if not suite.kind.picture and not suite.kind.metrics:
        return ""
    if shown.case is None:
        return "The input that it was made from is no longer here."
    try:
        return observe(suite, shown.case, shown.output)[0]
    except Rejected as rejected:
        return _reason(rejected)


def _drawn(side: Side, seen: Evidence | str) -> Side:
    if isinstance(seen, str):
        return replace(side, trouble=seen)
    side, draw = replace(side, metrics=seen.metrics), seen.suite.kind.picture
    try:
        with guarded("picture"):
            picture = draw(seen) if draw else None
            side = replace(side, text=picture.text if picture else "")
            if not (picture and picture.shapes):
                return side
            shapes = list(map(_checked, islice(picture.shapes(), _MOST_SHAPES + 1)))
    except Rejected as rejected:
        return replace(side, trouble=_reason(rejected))
    if len(shapes) > _MOST_SHAPES:
        return replace(side, trouble=f"It has more than {_MOST_SHAPES:,} shapes.")
    return replace(side, shapes=shapes)


def _checked(shape: Shape) -> Shape:
    if not isinstance(shape, Shape):
        raise TypeError(f"it gave {shape!r}, which is not a Shape")
    if shape.form == "image" and Blob(shape.image).media_type not in _IMAGE_TYPES:
        raise ValueError("an image is not PNG, JPEG or WebP")
    return shape


def _reason(rejected: Rejected) -> str:
    return printable(" ".join([rejected.finding.message, *rejected.finding.details[-1:]]))
