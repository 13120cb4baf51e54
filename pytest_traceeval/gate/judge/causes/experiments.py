"""Runs the search for causes on a suite's subject, within a budget of cases and time."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....checks.determinism import CHANCE, FILES, agree
from ....subjects.answer import Answer
from ....subjects.opening import open_subject
from ....subjects.process import disk
from ....subjects.python.importing import ImportPath
from ....subjects.spec import Launch
from ....subjects.surroundings import Surroundings
from ....suites.case import Case
from ....suites.suite import Suite
from ...cleaning import clean_answer
from ..requests import request_of
from .search import CLOCK_TICK, USUAL, USUAL_CALLS, Answers, Unrepeatable, counter_or_chance, find_causes

# A suite in which every case is unstable must not take an hour to say so.
_CASES = 20
_SECONDS = 60
# A suite's folder with more files or bytes is not copied.
_FILES = 2000
_BYTES = 2**25


class Experiments:
    """Looks for the causes of a suite's first unstable cases."""

    def __init__(self, suite: Suite, launch: Launch, make_room: Callable[[], None]) -> None:
        """`make_room` ends the subject's usual processes, in case `processes` limits how many may run."""
        self._suite = suite
        self._launch = launch
        self._make_room = make_room
        self._cases = 0
        self._seconds = 0.0

    def causes(self, case: Case, processes: Sequence[Sequence[Answer]]) -> list[str] | None:
        """Return what the case's answers depend on. None if the budget is spent, or the calls fail."""
        launch, started = self._launch, time.monotonic()
        timed_out = any(answer.status == "timeout" for answers in processes for answer in answers)
        if timed_out or self._cases >= _CASES or self._seconds >= _SECONDS:
            return None
        if launch.spec.processes:
            self._make_room()
        self._cases += 1
        seen = [(launch.surroundings(number), answers) for number, answers in enumerate(processes, 1)]
        try:
            before = _change_times(launch.folder)
            causes = find_causes(seen, lambda one: self._call(case, one, max(map(len, processes))))
            if CHANCE not in causes:
                return causes
            causes.remove(CHANCE)
            if _change_times(launch.folder) != before and self._keeps_state_in_files(case):
                return [*causes, FILES]
            return causes + counter_or_chance(lambda: self._call(case, USUAL, 1)[0], _pause)
        except Unrepeatable:
            return None
        finally:
            self._seconds += time.monotonic() - started

    def _keeps_state_in_files(self, case: Case) -> bool:
        """Whether first calls in fresh copies of the suite's folder agree, and a second one does not."""
        with tempfile.TemporaryDirectory(prefix="traceeval-") as scratch:
            copy, firsts = Path(scratch, self._launch.folder.name), []
            try:
                for _ in range(USUAL_CALLS):
                    disk.remove_tree(copy)
                    shutil.copytree(self._launch.folder, copy, symlinks=True)
                    firsts.append(self._call(case, USUAL, 1, copy)[0])
                    if not agree(firsts[0], firsts[-1]):
                        return False
                return not agree(firsts[0], self._call(case, USUAL, 1, copy)[0])
            except (OSError, Unrepeatable):
                return False

    def _call(self, case: Case, surroundings: Surroundings, calls: int, copy: Path | None = None) -> Answers:
        # The subject has been built already.
        spec = replace(self._launch.spec, build=(), processes=1)
        imports = ImportPath(copy, self._launch.imports.pythonpath) if copy else self._launch.imports
        subject = open_subject(replace(self._launch, spec=spec, imports=imports, only=surroundings))
        try:
            (answers,) = subject.call(request_of(case), calls).processes
        finally:
            subject.close()
        if answers[-1].status == "timeout" or (answers[0].status == "unstarted" and not surroundings.changed):
            raise Unrepeatable
        return [clean_answer(self._suite, answer) for answer in answers]


def _pause() -> None:
    """Wait in a new process, so that both the time and the next process id change."""
    subprocess.run([sys.executable, "-ISc", f"import time; time.sleep({CLOCK_TICK})"], check=False)


def _change_times(folder: Path) -> dict[str, int] | None:
    """Return when each file in the folder last changed. None for a folder that is too large to copy."""
    changed, size = {}, 0
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                status = os.lstat(path)
                changed[path], size = disk.changed_at(status), size + status.st_size
            if len(changed) > _FILES or size > _BYTES:
                return None
    return changed
