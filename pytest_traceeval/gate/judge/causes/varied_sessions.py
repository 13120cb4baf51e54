"""`vary` for ordinary tests: further pytest sessions, each with its own hash seed and surroundings."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from ....checks.determinism import agree
from ....subjects.answer import Answer, Calls, Request, Subject
from ....subjects.spec import Launch, SubjectSpec
from ....subjects.surroundings import Surroundings
from ....suites.case import Case
from ....versions.outputs import Outputs
from ...cleaning import clean_answer
from ...fixture_suite import FixtureSuite, RecordedAnswer
from .experiments import Experiments
from .search import Answers

# With the session that starts them, that makes five processes, as a subject has by default.
_SESSIONS = 4


class VariedSessions(Experiments, Outputs):
    """Gives each check's answers in those sessions, and the causes of any disagreement among them."""

    def __init__(
        self, opened: FixtureSuite, vary: tuple[str, ...], under: Callable[[Surroundings], Outputs]
    ) -> None:
        """`under` opens fresh sessions in the working tree, in the given surroundings."""
        suite = opened.suite
        launch = Launch(SubjectSpec(suite.name, vary=vary), suite.imports, suite.timeout)
        super().__init__(suite, launch, self.close)
        self._case, self._under = opened.cases.case, under
        self._sessions = [under(launch.surroundings(number)) for number in range(1, _SESSIONS + 1)]
        self._found: dict[str, list[str] | None] = {}

    def prepare(self, keys: Collection[str]) -> Collection[str]:
        """Run these keys' tests and look for causes now, since later a test's fixtures would interfere."""
        made = sorted({key for session in self._sessions for key in session.prepare(keys)})
        for key in (key for key in made if key not in self._found):
            processes = [self._cleaned(_answers(session, key)) for session in self._sessions]
            is_steady = all(agree(processes[0][0], one) for answers in processes for one in answers)
            self._found[key] = [] if is_steady else self.causes(self._case(key), processes)
        return made

    def call(self, request: Request, repeat: int) -> Calls:
        """Return what the check was given in each session."""
        if request.key not in self._found:
            self.prepare([request.key])
        return Calls(tuple(_answers(session, request.key) for session in self._sessions))

    def close(self) -> None:
        """Do nothing: each session has ended already."""

    def after(self, subject: Subject) -> Subject:
        """Return a check's subject, with the answers of these sessions after its own."""
        return _Joined(subject, self)

    def found_causes(self, case: Case, _: object) -> list[str] | None:
        """Return the causes that `prepare` found. Empty if only this process disagrees."""
        return self._found.get(case.key, [])

    def _call(self, case: Case, surroundings: Surroundings, calls: int, copy: Path | None = None) -> Answers:
        return self._cleaned(_answers(self._under(surroundings), case.key))

    def _keeps_state_in_files(self, case: Case) -> bool:
        """Not tried, since a copy of the project would import the original's code."""
        return False

    def _cleaned(self, answers: Answers) -> Answers:
        is_snapshot = isinstance(answers[0], RecordedAnswer) and answers[0].place
        return answers if is_snapshot else [clean_answer(self._suite, one) for one in answers]


def _answers(session: Outputs, key: str) -> tuple[Answer, ...]:
    """Return a check's answers in a session. A test that stops before it counts as an error, not a crash."""
    (answers,) = session.call(Request(key, key), 1).processes
    return (Answer("error", message=answers[0].message),) if answers[0].status == "crash" else answers


@dataclass
class _Joined:
    """A subject that gives the answers of `first`, then those of `rest`."""

    first: Subject
    rest: Subject

    def call(self, request: Request, repeat: int) -> Calls:
        calls = self.first.call(request, repeat)
        return calls._replace(processes=calls.processes + self.rest.call(request, repeat).processes)

    def close(self) -> None:
        pass
