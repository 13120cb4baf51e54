"""Calls the subject with one case, and runs the checks that need only its answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...checks.answers import NAMES, check_answer, check_stderr, rewritten_input
from ...checks.determinism import MUTATION, check_determinism
from ...checks.expected import breakage, check_error, check_expected, missing_error
from ...checks.settle import check_settle
from ...checks.variants import check_variant
from ...findings import Finding, Rejected
from ...runs.stored import HOLDS_HIDDEN, Stored
from ...subjects.answer import Answer, Calls, Request, Subject
from ...subjects.broken import is_own_traceback
from ...subjects.process import disk
from ...suites.case import Case, OneOf, OtherInput, Raises, Settle
from ...suites.guard import guarded
from ...suites.reading.on_disk import is_intact
from ...suites.suite import Evidence
from ...values.arrays import bare, typed_like
from ...values.binary.blobs import blobs_in
from ...values.binary.images import oversized
from ...values.canonical import Json
from ...values.convert import to_json
from ...values.file_modes import with_bits_of
from ...values.paths import select
from ...values.text.one_line import printable
from ..cleaning import (
    as_returned,
    clean,
    clean_answer,
    clean_stored,
    cleans,
    for_frozen_run,
    has_output,
    masked,
    without_cleaning,
)
from ..own_text import own_text
from ..state import OpenSuite
from .evidence import findings_of
from .further_outputs import FurtherOutputs
from .requests import repeat_of, request_of

FindCauses = Callable[[Case, Sequence[Sequence[Answer]]], list[str] | None]
"""Given a case and the answers of each process, calls it again and returns what the answers depend on."""


def _distinct(processes: Sequence[Sequence[Answer]]) -> Iterable[Answer]:
    """Return each answer once, in order. Equal replies are one object, so there is usually one."""
    return {id(one): one for answers in processes for one in answers}.values()


def _within_limits(calls: Calls, pixels: int) -> Calls:
    """Refuse an image by its header, before anything decodes it."""
    for answer in _distinct(calls.processes):
        if found := oversized(answer.output, pixels):
            return calls._replace(processes=((Answer("invalid", message=found[1], path=found[0]),),))
    return calls


def _with_breakage(calls: Calls, case: Case) -> Calls:
    """Mark each error that comes from a broken subject, so that it does not pass for a refusal."""
    marked = tuple(
        tuple(replace(one, broken=sign) if (sign := breakage(one, case.expectation)) else one for one in some)
        for some in calls.processes
    )
    return calls._replace(processes=marked)


def _with_broken_command(calls: Calls, case: Case, stores_errors: bool) -> Calls:
    """Fail a text or `cli` command whose stderr shows broken code. Any other exit code is an output."""
    output = calls.first.output
    stderr = output.get("stderr", calls.printed) if isinstance(output, dict) and output.get("exit") else ""
    sign = breakage(Answer("error", stderr=str(stderr)), None)
    if not sign or not (stores_errors or is_own_traceback(str(stderr), case.file.name)):
        return calls
    return calls._replace(processes=((Answer("unstarted", message=f"its code has a fault: {sign}"),),))


class CalledCase:
    """One case with the answers of its repeated calls."""

    def __init__(
        self,
        opened: OpenSuite,
        case: Case,
        subject: Subject | None,
        repeat: int,
        find_causes: FindCauses | None = None,
        calls: Calls | None = None,
    ) -> None:
        """Calls the subject, unless `calls` is given. Raises Rejected if a kind's `output` function fails."""
        self.opened = opened
        self._suite = suite = opened.suite if case.is_cleaned else without_cleaning(opened.suite)
        self.case = case
        self._subject = subject
        self._find_causes = find_causes
        self.repeat = repeat_of(case, repeat)
        self.calls = calls or (
            subject.call(request_of(case), self.repeat) if subject else self._kind_output()
        )
        self.calls = _within_limits(self.calls, suite.limits.image_pixels)
        if self.calls.first.status == "error" and (
            suite.errors == "snapshot" or isinstance(case.expectation, Raises)
        ):
            self.calls = _with_breakage(self.calls, case)
        elif suite.io != "json" and not case.expectation:
            self.calls = _with_broken_command(self.calls, case, suite.errors == "snapshot")
        self._answers = self.calls.processes
        if cleans(suite):
            cleaned = {id(answer): clean_answer(suite, answer) for answer in _distinct(self._answers)}
            self._answers = tuple(
                tuple(cleaned[id(answer)] for answer in answers) for answers in self._answers
            )
        self.answer, *self._others = _distinct(self._answers)

    def stored(self, *, raw: bool) -> Stored:
        """Return the first answer as a run would store it. With `raw`, add what a frozen run keeps too."""
        suite, case, answer = self._suite, self.case, self.answer
        first = self.calls.first
        if suite.io == "cli" and not disk.HAS_MODES:
            # A snapshot that cannot be read is reported when it is compared.
            with suppress(Rejected):
                if held := self.opened.baselines.approved.as_stored(case):
                    bits = clean_stored(suite, held).output
                    answer, first = (
                        replace(one, output=with_bits_of(one.output, bits)) for one in (answer, first)
                    )
        kept = for_frozen_run(suite, case, first, answer.output) if raw else None
        failure = None if has_output(suite, answer) else NAMES[answer.status]
        stored = Stored(
            case.key,
            case.input_hash,
            answer.output,
            failure,
            kept,
            parsed=tuple(map(str, suite.parse)),
            has_arrays=answer.has_arrays,
        )
        if suite.parse and not failure and self.opened.store.approved.project_file(case.key):
            text = own_text(suite, first, answer.output)
            stored = replace(stored, unparsed=text, flaw=HOLDS_HIDDEN if text is None else "")
        return self.opened.store.approved.as_held(stored)

    @cached_property
    def findings(self) -> list[Finding]:
        """What is wrong with the answers: a missed expectation, a failed call, or calls that disagree."""
        found = list(self._check_calls())
        # The findings may quote an error, which unlike an output has not been cleaned.
        quotes_error = found and any(one.status != "output" for one in (self.answer, *self._others))
        return self.with_masked_text(found) if quotes_error else found

    def with_masked_text(self, found: Sequence[Finding]) -> list[Finding]:
        """Return the findings without the values that the suite ignores or scrubs."""
        return [
            replace(f, message=self.masked(f.message), details=tuple(map(self.masked, f.details)))
            for f in found
        ]

    def masked(self, text: str) -> str:
        """Return what the subject printed or raised, without the values that the suite ignores or scrubs."""
        return masked(self._suite, self.calls.first, text)

    def _check_calls(self) -> Iterator[Finding]:
        suite, case, answer = self._suite, self.case, self.answer
        expectation = case.expectation
        if answer.status == "error" and isinstance(expectation, Raises) and not answer.broken:
            yield from check_error(answer, expectation, self._place())
        elif answer.status != "output":
            # An error counts as an output only if a snapshot checks it, or any exception would pass.
            if expectation or suite.snapshot is False or not has_output(suite, answer):
                yield check_answer(answer, suite.shown, suite.project.rootdir)
        elif isinstance(expectation, Raises):
            yield missing_error(answer.output, self._place())
        elif isinstance(expectation, OneOf):
            values = [clean(suite, as_returned(suite, value)) for value in expectation.values]
            if answer.has_arrays:
                values = [typed_like(value, answer.output) for value in values]
            tolerance = suite.noise if case.exact else suite.tolerance
            yield from check_expected(answer.output, values, tolerance, self._place(), exact=case.exact)
        broken = ("crash", "timeout", "invalid", "unstarted")
        if self._others and answer.status not in broken:
            if later := next((one for one in self._others if one.status in broken), None):
                yield check_answer(later, suite.shown, suite.project.rootdir)
            yield from check_determinism(self._answers, suite.shown, self._causes, cleans=case.is_cleaned)
        if self.calls.mutated:
            yield MUTATION
        spec, first = self.opened.spec, self.calls.first
        if case.on_disk and spec and spec.io != "cli" and not is_intact(suite, case.file, case.on_disk):
            yield rewritten_input(suite.project.show(case.file))
        if spec and spec.io == "text" and first.status == "output" and first.output["exit"]:
            yield from check_stderr(first.output["exit"], self.calls.printed)

    def _causes(self) -> list[str] | None:
        # A failure that is expected is not worth twenty more processes in every session.
        expected = self.case.xfail and not self.opened.options.ignore_xfail
        return self._find_causes(self.case, self._answers) if self._find_causes and not expected else None

    def check_further_calls(self, evidence: Evidence | None, further: FurtherOutputs) -> Iterator[Finding]:
        """Make and check the calls that `settle` and the variants ask for. `further` judges their outputs."""
        case, spec = self.case, self.opened.spec
        for later in (self.answer, *self._others):
            if later.status == "output":
                further.judge_if_other("repeat", case.input, later.output, "the output of a later call")
        text = spec is not None and spec.io == "text"
        if case.settle and self.answer.status == "output":
            settle = (
                replace(case.settle, source="$.stdout") if text and not case.settle.source else case.settle
            )
            try:
                yield from further.about_last(check_settle(self.answer, self._fed_back(settle, further)))
            except Rejected as rejected:
                yield rejected.finding
        if self.answer.status not in ("output", "error"):
            return
        for number, variant in enumerate(case.variants, 1):
            if isinstance(variant, OtherInput):
                answer = clean_answer(self._suite, self._ask(variant.input))
                if answer.status == "output":
                    label = f"the output for the variant {variant.label or number}"
                    further.judge_if_other("variant", variant.input, answer.output, label)
                yield from further.about_last(
                    check_variant(variant.label or str(number), self.answer, answer)
                )
            elif evidence or self.answer.status == "error":
                yield from findings_of(f"variant {variant}", self._vary, variant, evidence, further)

    def _vary(self, name: str, evidence: Evidence | None, further: FurtherOutputs) -> Iterator[Finding]:
        """Call the subject with each input of the kind's variant `name`, and compare the answers."""
        variant = self._suite.kind.variants[name]
        for label, changed in variant.inputs(self._suite, self.case):
            answer = clean_answer(self._suite, self._ask(changed))
            if variant.compare is None or evidence is None or answer.status != "output":
                if answer.status == "output":
                    further.judge_if_other(name, changed, answer.output, f"the output with {label}")
                yield from further.about_last(check_variant(label, self.answer, answer))
            elif other := further.judge(name, changed, answer.output, f"the output with {label}"):
                yield from further.about_last(variant.compare(evidence, other, label))

    def _fed_back(self, settle: Settle, further: FurtherOutputs) -> Iterator[Answer]:
        """Yield the cleaned answers of calling the subject with its own output, again and again."""
        answer, cleaned = self.calls.first, self.answer
        for _ in range(settle.within):
            output = bare(answer.output) if answer.has_arrays else answer.output
            if settle.source:
                chosen = select(settle.source, output)
                if len(chosen) != 1:
                    message = (
                        f"{settle.source} selects {len(chosen)} parts of the output, and not one to feed "
                        "back."
                    )
                    raise Rejected(Finding("unsettled", message, remedy="Correct `from` in `settle`."))
                output = chosen[0]
            if blobs_in(output):
                message = "The output holds bytes, which cannot be fed back as an input."
                raise Rejected(
                    Finding("unsettled", message, remedy="Name another part with `from` in `settle`.")
                )
            answer = self._ask(output)
            if self._suite.ignore or self._suite.scrub:
                # A kind's findings may quote the input, so the kind gets the cleaned form of it.
                parts = select(settle.source or "$", bare(cleaned.output))
                output = parts[0] if len(parts) == 1 and type(parts[0]) is type(output) else self.case.input
            cleaned = clean_answer(self._suite, answer)
            if answer.status == "output":
                further.judge_if_other("settle", output, cleaned.output, "the answer to its own output")
            yield cleaned

    def _ask(self, value: Json) -> Answer:
        assert self._subject
        return self._subject.call(Request(value, self.case.key, self.case.file), 1).first

    def _kind_output(self) -> Calls:
        assert self._suite.kind.output
        with guarded("output"):
            output = to_json(
                self._suite.kind.output(self._suite, self.case), self._suite.limits.nesting, blobs=True
            )
        return Calls(((Answer("output", output),),))

    def _place(self) -> str:
        return printable(f"{self._suite.project.show(self.case.file)}:{self.case.line}")
