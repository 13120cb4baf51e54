"""Runs the kind's checks on a case's further outputs: those of later calls, `settle` and variants."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...findings import Finding, Rejected
from ...suites.suite import Evidence
from ...values.canonical import Json, same
from .evidence import findings_of, observe

FURTHER = "in a further output: "
"""The prefix of each name in `known_as`, in a finding about a further output."""


class FurtherOutputs:
    """Judges the further outputs of one case, and gathers their failing findings. Each is kept once."""

    def __init__(self, own: Evidence | None, found: list[Finding], *, for_page: bool) -> None:
        """`own` is the evidence of the case's own output, and `found` the findings about that output."""
        self._own = own
        self._for_page = for_page
        self._last: tuple[Json, ...] = ()
        self._labels: Counter[str] = Counter()
        self._seen = {(finding.name, finding.details or finding.message) for finding in found}
        self.findings: list[Finding] = []

    def judge(self, source: str, given: Json, output: Json, label: str) -> Evidence | None:
        """Run the kind's checks on the output for the input `given`, and return its evidence if it has any.

        `label` says which output it is, as "the output of a later call" does.
        """
        if self._own is None:
            return None
        suite = self._own.suite
        self._remember(given, output, label)
        try:
            evidence, _ = observe(suite, replace(self._own.case, input=given), output)
        except Rejected as rejected:
            self.findings += self._new([rejected.finding, *rejected.also], label)
            return None
        evidence = replace(evidence, source=source, own=self._own)
        for check in suite.kind.checks:
            self.findings += self._new(findings_of("check", check, evidence), label)
        return evidence

    def judge_if_other(self, source: str, given: Json, output: Json, label: str) -> None:
        """Judge an output, unless it equals the case's own."""
        if self._own and self._own.suite.kind.checks and not same(output, self._own.output):
            self.judge(source, given, output, label)
        else:
            self._remember(given, output, label)

    def about_last(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Yield the findings of a comparison with the output judged last, marked as being about it."""
        return (replace(finding, further=self._last) if finding.paths else finding for finding in findings)

    def _remember(self, given: Json, output: Json, label: str) -> None:
        """Keep the output, so that the HTML page can draw it beside its findings."""
        if self._for_page and self._own and self._own.suite.kind.picture:
            self._labels[label] += 1
            number = f" ({self._labels[label]})" if self._labels[label] > 1 else ""
            self._last = label + number, given, output

    def _new(self, findings: list[Finding], label: str) -> Iterator[Finding]:
        for finding in findings:
            what = finding.name, finding.details or finding.message
            if finding.fails and what not in self._seen:
                self._seen.add(what)
                known_as = tuple(FURTHER + name for name in finding.known_as)
                message = f"In {label}: {finding.message}"
                yield replace(finding, message=message, known_as=known_as, further=self._last)
