"""Proving that a subject in a copy runs the old code: from what it reads and starts, and by experiment."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from functools import cached_property
from importlib.util import source_from_cache
from pathlib import Path

from ..findings import Rejected
from ..subjects.answer import Answer, Calls, Request, Subject
from ..suites.suite import Suite
from ..whole_files import replacing
from .cache import name_for, scratch_folder
from .commit import CommittedSubject
from .copy import NODE_MODULES, Copy
from .files import copy_file
from .sources import COMPILED, changed_sources, is_code
from .subject import CopiedSubject
from .watch import Watch
from .wrapper import Wrapper

TOOLS = "TRACEEVAL_TOOLS"
"""In today's `env`, the installed programs that are not made from the repository."""
_BY_ITS_PATH = "Name the program by its path in the repository, with a `build` if it needs one."


class NotOld(Exception):
    """What shows that a subject may be today's code, to follow its name in a sentence."""

    def __init__(self, what: str, remedy: str, *, is_settled: bool = True) -> None:
        super().__init__(what)
        self.remedy = remedy
        self.is_settled = is_settled
        """Whether it holds for the other cases too."""


class Proof:
    """The checks of one commit's copy. Each raises NotOld."""

    def __init__(
        self,
        suite: Suite,
        old: CommittedSubject,
        copy: Copy,
        kept: Path,
        agree: Callable[[Answer, Answer], bool],
    ) -> None:
        """What the experiments show is `kept` in that folder for later sessions."""
        self._suite, self._old, self._copy, self._kept, self._agree = suite, old, copy, kept, agree
        self._wrapper = Wrapper(old, copy)
        self._watch = Watch(copy.home)
        self._subject: Subject | None = None
        self._cleared: set[str] = set()
        self._is_traced = False
        self._started: set[str] = set()
        self.libraries: set[str] = set()
        """The modules it has used that are neither installed nor the project's, as in another checkout."""

    def subject(self, at_once: int | None, *, build: bool) -> CopiedSubject:
        """Return the subject whose calls `check` is to be given. Raises Rejected if its build fails."""
        spec = self._watch.watched(self._old.spec, self._wrapper.on_path)
        self._subject = subject = CopiedSubject(self._suite, spec, self._copy, self._old.names, at_once)
        if build:
            subject.build()
            # What a build calls, such as a compiler, is not the program.
            self._check_reads(self._watch.take()[0])
        return subject

    def check(self, request: Request, calls: Calls) -> list[str]:
        """Check calls that were just made. Return the installed programs that the subject has started."""
        read, started = self._watch.take()
        self._started.update(self._wrapper.installed_among(started))
        self._kept.mkdir(exist_ok=True)
        self._check_reads([*read, *self._traced_reads(request)])
        self._check_needs_the_commit(request, calls)
        programs = sorted(self._started)
        self.check_programs(programs, request, calls.first)
        return programs

    def check_programs(self, programs: Sequence[str], request: Request, answer: Answer) -> None:
        """Refuse an installed program that may hold today's change, since both versions would run it."""
        tools = self._old.todays_spec.env.get(TOOLS, "").split()
        for program in programs:
            name = os.path.basename(program)
            if program in self._cleared or name in tools:
                continue
            if reason := self._doubt(program, request, answer):
                raise NotOld(
                    f"calls the installed {program}, which {reason}, so it may not be the old code.",
                    f"{_BY_ITS_PATH} If it is only a tool that your program uses, say so in the subject: "
                    f'env = {{ {TOOLS} = "{" ".join([*tools, name])}" }}',
                )
            self._cleared.add(program)

    def _doubt(self, program: str, request: Request, answer: Answer) -> str:
        wrapper, old = self._wrapper, self._old
        if source := wrapper.source_of(program):
            return f"may have been made from today's {source}"
        if wrapper.is_isolated(program):
            return "starts a Python whose imports cannot be redirected"
        changed = [name for name in self._changed if name not in wrapper.files]
        if changed and not wrapper.is_runner(program) and self._suffice(wrapper.files, request, answer):
            return f"needs no file of that commit but {', '.join(wrapper.files)}, though {changed[0]} changed"
        compiled = [name for name in changed if name.endswith(COMPILED)]
        # What the old build made must go with its sources.
        files = sorted(old.old_files) if old.spec.build else old.names
        others = [name for name in files if not name.endswith(COMPILED)]
        if compiled and self._suffice(others, request, answer):
            return f"may have been made from today's {compiled[0]}, as nothing else uses that file"
        return ""

    @cached_property
    def _changed(self) -> list[str]:
        return changed_sources(self._suite, self._old, self._copy)

    def _check_reads(self, paths: Collection[str]) -> None:
        """A file of the checkout does no harm for as long as the commit has the same."""
        copy = self._copy
        for path in paths:
            # Python reads bytecode in place of its source.
            with suppress(ValueError):
                path = source_from_cache(path)
            real = Path(path).resolve()
            is_loose = not (real.is_relative_to(copy.checkout) or real.is_relative_to(copy.home))
            if is_loose and real.suffix == ".py" and real.exists():
                self.libraries.add(str(real))
            if not copy.owns(real) or NODE_MODULES in real.parts:
                continue
            within = [name for name in self._old.names if f"{copy.checkout}/{name}/".startswith(f"{real}/")]
            ignored = [str(real.relative_to(copy.checkout))] if not within and is_code(real) else []
            if name := next(filter(copy.differs, within or ignored), None):
                raise NotOld(
                    f"used today's {name}, by a path to the checkout that cannot be redirected.",
                    "Have the program find its files from its own place or the working folder, or take the "
                    "checkout's path from a variable. Commit that first, and compare with that commit.",
                )

    def _traced_reads(self, request: Request) -> list[str]:
        """One call is traced for each commit, since tracing is slow and some programs notice it."""
        spec, file = self._watch.traced(self._old.spec), self._kept / "read"
        if self._is_traced or spec is None:
            return []
        if not file.exists():
            self._make_room()
            with closing(CopiedSubject(self._suite, spec, self._copy, self._old.names)) as subject:
                subject.call(request, 1)
            with replacing(file) as ready:
                ready.write_bytes(b"".join(os.fsencode(f"{path}\0") for path in self._watch.take_traced()))
        self._is_traced = True
        return os.fsdecode(file.read_bytes()).split("\0")[:-1]

    def _check_needs_the_commit(self, request: Request, calls: Calls) -> None:
        """Call the subject without the commit's files. If it answers the same, it is not using them."""
        proof, answer = self._kept / "proof", calls.first
        if proof.exists():
            return
        without = self._answer_with_only((), request)
        if self._agree(without, answer) and without.stderr == answer.stderr:
            remedy = (
                f"{_BY_ITS_PATH} To compare installed programs, make them two subjects and use subject:NAME."
            )
            if new := next((name for name in self._old.named if name in self._old.borrowed), None):
                remedy = (
                    f"{new} is new since then. If that is the whole program, there is no old one: name a "
                    f"commit that has it, or --ignore the suite. If it only calls one: {remedy}"
                )
            raise NotOld(
                "gives the same answer without any file of that commit, so it is not the old code.",
                remedy,
                # Two failures may be alike by chance, so the next case tries again.
                is_settled=_ending(answer) == ("output", 0),
            )
        # Two outputs of an unstable subject differ by chance, which settles nothing for other cases.
        repeats = [one for answers in calls.processes for one in answers][1:]
        if _ending(without) != _ending(answer) or (
            repeats and all(self._agree(answer, one) for one in repeats)
        ):
            proof.touch()

    def _suffice(self, names: Sequence[str], request: Request, answer: Answer) -> bool:
        """Whether the subject gives the same answer with only these of the commit's files."""
        names = [name for name in names if os.path.lexists(self._copy.top / name)]
        disproof = self._kept / f"needs-more-{name_for(names)}"
        if not disproof.exists() and self._agree(self._answer_with_only(names, request), answer):
            return True
        disproof.touch()
        return False

    def _answer_with_only(self, names: Sequence[str], request: Request) -> Answer:
        """Call the subject in a copy that has the borrowed files, and of the commit's only these."""
        old = self._old
        self._make_room()
        with scratch_folder(self._copy.checkout) as home:
            bare = Copy(self._copy.checkout, home)
            old.lend(bare.top)
            bare.lead_in(old.borrowed)
            for name in names:
                whole, path = self._copy.top / name, bare.top / name
                if whole.is_symlink() or whole.is_file():
                    copy_file(whole, path)
                # Its paths were led into the whole copy, and here they must lead to nothing.
                if path.is_file() and not path.is_symlink():
                    path.write_bytes(path.read_bytes().replace(bytes(self._copy.top), bytes(bare.top)))
            bare.connect(old.names)
            with closing(CopiedSubject(self._suite, old.spec, bare, old.names)) as subject:
                with suppress(Rejected):
                    subject.build()
                return subject.call(request, 1).first

    def _make_room(self) -> None:
        """There may be room for only one copy of the subject."""
        if self._subject and self._old.spec.processes:
            self._subject.close()


def _ending(answer: Answer) -> tuple[str, object]:
    return answer.status, answer.output.get("exit", 0) if isinstance(answer.output, dict) else 0
