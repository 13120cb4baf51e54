"""One case, from its calls to its findings."""

from collections.abc import Iterator
from dataclasses import replace

from ..checks.answers import NAMES, check_answer
from ..checks.determinism import MUTATION, check_determinism
from ..checks.expected import check_error, check_expected, check_raised
from ..checks.settle import check_settle
from ..checks.variants import check_variant
from ..findings import Finding, Rejected
from ..runs import text_store
from ..runs.stored import Raw, Stored
from ..subjects.answer import Answer, Calls, Request, Subject
from ..suites.case import Case, OneOf, OtherInput, Raises, Settle
from ..suites.guard import guarded
from ..suites.kind import Evidence, Variant
from ..suites.suite import Suite
from ..values.canonical import Json
from ..values.convert import to_json
from ..values.paths import select
from ..values.text import printable
from .cleaning import as_returned, clean, clean_answer, cleans, has_output, raw_output
from .evidence import findings_of, observe


def request_of(case: Case) -> Request:
    return Request(case.input, case.key, case.file, case.whole_file)


class Trial:
    """What can be learnt of a case from its subject alone, with no stored run."""

    def __init__(self, suite: Suite, case: Case, subject: Subject | None, repeat: int) -> None:
        """Makes the calls. Raises Rejected where a kind with no subject cannot give the output."""
        self._suite = suite
        self._case = case
        self._subject = subject
        self.calls = subject.call(request_of(case), repeat) if subject else self._own_output()
        self._answers = self.calls.processes
        if cleans(suite):
            distinct = {id(answer): answer for answers in self._answers for answer in answers}
            cleaned = {key: clean_answer(suite, answer) for key, answer in distinct.items()}
            self._answers = tuple(
                tuple(cleaned[id(answer)] for answer in answers) for answers in self._answers
            )
        self.answer = self._answers[0][0]

    def entry(self, *, raw: bool) -> Stored:
        """What a run would hold."""
        suite, case, answer = self._suite, self._case, self.answer
        kept = Raw(case.input, raw_output(suite, self.calls.first), case.tags) if raw else None
        failure = None if has_output(suite, answer) else NAMES[answer.status]
        as_text = suite.store == "text" and text_store.split(answer.output) is not None
        return Stored(case.key, case.input_hash, answer.output, failure, kept, as_text)

    def check_calls(self) -> Iterator[Finding]:
        suite, case, answer = self._suite, self._case, self.answer
        expectation = case.expectation
        if answer.status == "error" and isinstance(expectation, Raises):
            yield from check_error(answer, expectation, self._place())
        elif answer.status != "output":
            # A stored error needs a snapshot to be held to, or any exception would pass.
            if expectation or suite.snapshot is False or not has_output(suite, answer):
                yield check_answer(answer, suite.shown, suite.project.rootdir)
        elif isinstance(expectation, Raises):
            yield check_raised(answer.output, self._place())
        elif isinstance(expectation, OneOf):
            values = [clean(suite, as_returned(suite, value)) for value in expectation.values]
            tolerance = suite.noise if case.exact else suite.tolerance
            yield from check_expected(answer.output, values, tolerance, self._place(), exact=case.exact)
        broken = ("crash", "timeout", "invalid", "unstarted")
        # Equal replies are one object, so this is the usual end.
        varied = any(one is not answer for answers in self._answers for one in answers)
        if varied and answer.status not in broken:
            later = next((one for answers in self._answers for one in answers if one.status in broken), None)
            if later:
                yield check_answer(later, suite.shown, suite.project.rootdir)
            yield from check_determinism(self._answers, suite.shown)
        if self.calls.mutated:
            yield MUTATION

    def check_further_calls(self, evidence: Evidence | None, text: bool) -> Iterator[Finding]:
        """`settle` and variants. `text` says that an output is {"exit", "stdout"}."""
        case = self._case
        if case.settle and self.answer.status == "output":
            settle = (
                replace(case.settle, source="$.stdout") if text and not case.settle.source else case.settle
            )
            try:
                yield from check_settle(self.answer, self._fed_back(settle))
            except Rejected as rejected:
                yield rejected.finding
        if self.answer.status not in ("output", "error"):
            return
        for number, variant in enumerate(case.variants, 1):
            if isinstance(variant, OtherInput):
                answer = clean_answer(self._suite, self._ask(variant.input))
                yield from check_variant(variant.label or str(number), self.answer, answer)
            elif evidence or self.answer.status == "error":
                yield from findings_of(
                    f"variant {variant}", self._vary, self._suite.kind.variants[variant], evidence
                )

    def _vary(self, variant: Variant, evidence: Evidence | None) -> Iterator[Finding]:
        for label, changed in variant.inputs(self._suite, self._case):
            answer = clean_answer(self._suite, self._ask(changed))
            if variant.compare is None or evidence is None or answer.status != "output":
                yield from check_variant(label, self.answer, answer)
            else:
                other, _ = observe(self._suite, replace(self._case, input=changed), answer.output)
                yield from variant.compare(evidence, other, label)

    def _fed_back(self, settle: Settle) -> Iterator[Answer]:
        output = self.calls.first.output
        for _ in range(settle.within):
            if settle.source:
                chosen = select(settle.source, output)
                if len(chosen) != 1:
                    message = (
                        f"{settle.source} selects {len(chosen)} parts of the output, and not one to feed "
                        "back."
                    )
                    raise Rejected(Finding("unsettled", message, remedy="Correct `from` in `settle`."))
                output = chosen[0]
            answer = self._ask(output)
            yield clean_answer(self._suite, answer)
            output = answer.output

    def _ask(self, value: Json) -> Answer:
        assert self._subject
        return self._subject.call(Request(value, self._case.key, self._case.file), 1).first

    def _own_output(self) -> Calls:
        assert self._suite.kind.output
        with guarded("output"):
            output = to_json(self._suite.kind.output(self._suite, self._case), self._suite.limits.nesting)
        return Calls(((Answer("output", output),),))

    def _place(self) -> str:
        return printable(f"{self._suite.project.show(self._case.file)}:{self._case.line}")
