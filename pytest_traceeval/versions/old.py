"""The subject as it was at a commit, with its build and its answers kept from one session to the next."""

import os
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path

from filelock import FileLock

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..runs.git.tree import Tree
from ..subjects.answer import Answer, Calls, Request
from ..suites.suite import Suite
from ..values.wire import pack
from ..whole_files import replacing
from .cache import cache_folder, installed, name_for, remove_expired, stamps
from .commit import CommittedSubject
from .copy import Copy, contents_of
from .proof import NotOld, Proof
from .redirect import search_path
from .subject import CopiedSubject

_LASTING = ("output", "error", "unsupported")
"""The answers that are kept. A timeout or a missing program may be gone next time."""


class OldVersion:
    """Calls a suite's subject in a copy of a commit. Nothing is copied or built before it is needed."""

    def __init__(
        self,
        name: str,
        tree: Tree,
        suite: Suite,
        subject: str | None,
        agree: Callable[[Answer, Answer], bool],
        at_once: int | None = None,
    ) -> None:
        """`name` is what messages call this version, and `subject` is None for the suite's default."""
        self._agree = agree
        self._name = name
        self._tree = tree
        self._suite = suite
        self._subject_name = subject
        self._at_once = at_once
        self._subject: CopiedSubject | None = None
        self._refusal: Finding | None = None
        self._stamp = cache(lambda *files: name_for(stamps(map(Path, files))))

    def call(self, request: Request, repeat: int) -> Calls:
        """Return the old version's answers. Raises Rejected unless it can be run, and really is run."""
        if self._refusal:
            raise Rejected(self._refusal)
        try:
            return self._call(request, repeat)
        except NotOld as doubt:
            refusal = self._finding(str(doubt), doubt.remedy)
            self._refusal = refusal if doubt.is_settled else None
        except (TraceevalError, OSError) as error:
            refusal = self._refusal = self._finding(f"cannot be run: {error}")
        except Rejected as rejected:
            message = f"At {self._name}: {rejected.finding.message}"
            remedy = "Make the build work in a fresh clone of that commit, or name another commit."
            refusal = self._refusal = replace(rejected.finding, message=message, remedy=remedy)
        raise Rejected(refusal)

    def close(self) -> Answer | None:
        """End its processes. After a fault that is no one call's, none of its answers is kept."""
        fault = self._subject.close() if self._subject else None
        if fault:
            shutil.rmtree(self._outputs, ignore_errors=True)
        return fault

    @cached_property
    def committed(self) -> CommittedSubject:
        """The subject's settings and files at the commit."""
        return CommittedSubject(self._tree, self._suite, self._subject_name)

    @cached_property
    def _setting(self) -> list[object]:
        """All that a build or an answer depends on, beside the copy's files and the input."""
        suite, spec = self._suite, self.committed.spec
        packages = installed(spec, suite.folder, self._tree.top)
        return [spec, suite.folder, suite.project.pythonpath, packages, metadata.version("pytest-traceeval")]

    @cached_property
    def _copy(self) -> Copy:
        """Suites share a commit's copy, unless they build in it or add files to it."""
        old, top = self.committed, self._tree.top
        borrowed = [(name, (top / name).read_bytes()) for name in old.borrowed if (top / name).is_file()]
        is_plain = not old.spec.build and old.old_folder == self._suite.folder.resolve().relative_to(top)
        name = name_for(top, self._tree.commit, borrowed, is_plain or self._setting)
        home = cache_folder(top) / name
        home.mkdir(exist_ok=True)
        os.utime(home)
        return Copy(top, home)

    @cached_property
    def _outputs(self) -> Path:
        search = search_path(self.committed.spec)
        return self._copy.home / f"outputs-{name_for(self._setting, self._suite.limits, search)}"

    @cached_property
    def _proof(self) -> Proof:
        return Proof(self._suite, self.committed, self._copy, self._outputs, self._agree)

    def _call(self, request: Request, repeat: int) -> Calls:
        file = self._outputs / name_for(request.key, pack(request.input), self._file_facts(request))
        calls, programs = self._read(file, repeat)
        if calls:
            # Whether a program may hold today's change depends on what has changed by now.
            if programs:
                self._proof.check_programs(programs, request, calls.first)
            return calls
        self._subject = self._subject or self._start()
        calls = self._subject.call(request, repeat)
        if all(answer.status in _LASTING for answers in calls.processes for answer in answers):
            self._write(file, repeat, calls, self._proof.check(request, calls))
        return calls

    def _file_facts(self, request: Request) -> object:
        contents = contents_of(request.file) if request.file and request.is_path else None
        return request.file, request.whole_file, request.members, contents

    def _start(self) -> CopiedSubject:
        copy, old = self._copy, self.committed
        ready = copy.home / "ready"
        with FileLock(copy.home / "lock"):
            is_new = not ready.exists()
            if is_new:
                remove_expired(copy.home.parent)
                shutil.rmtree(copy.top, ignore_errors=True)
                old.write(copy.top)
                copy.lead_in(old.names)
            copy.connect(old.names)
            subject = self._proof.subject(self._at_once, build=is_new)
            ready.touch()
        return subject

    def _finding(self, what: str, remedy: str = "") -> Finding:
        remedy = remedy or f"Correct the subject in {self._suite.shown}, or name another commit."
        return Finding("baseline-refused", f"The subject {self._name} {what}", remedy=remedy)

    def _read(self, file: Path, repeat: int) -> tuple[Calls | None, list[str]]:
        """Kept answers with the installed programs that gave them, unless code that they used has changed."""
        try:
            times, calls, programs, libraries, then = pickle.loads(file.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError, AttributeError, TypeError, ValueError):
            return None, []
        return calls if times >= repeat and then == self._stamp(*programs, *libraries) else None, programs

    def _write(self, file: Path, repeat: int, calls: Calls, programs: list[str]) -> None:
        libraries = sorted(self._proof.libraries)
        # An answer that cannot be kept is only asked for again.
        with suppress(OSError, RecursionError), replacing(file) as ready:
            stamp = self._stamp(*programs, *libraries)
            ready.write_bytes(pickle.dumps((repeat, calls, programs, libraries, stamp)))
