"""Another of today's subjects as a baseline, with checks that it is not the same program as today's."""

import os
from dataclasses import replace
from pathlib import Path

from ..errors import TraceevalError
from ..findings import Rejected
from ..runs.git import commands as git
from ..subjects.answer import Answer, Calls, Request
from ..subjects.spec import Launch, SubjectSpec
from ..suites.suite import Suite
from .checkout import Checkout
from .conftests import Start
from .evidence import Refusal
from .folders import PrivateFolder
from .old import refusal_of
from .outputs import Outputs
from .subject import CheckoutSubject, WatchedSubject
from .watch import STARTUP, Watch


def needs_care(other: SubjectSpec, today: SubjectSpec, folder: Path) -> bool:
    """Whether two subjects may turn out to be one program, though their settings differ."""
    return _may_build_one_file(other, today, folder) or bool(_own_imports(other, today))


class NamedVersion(Outputs):
    """Builds the subject apart from today's, and checks that it imports from its own PYTHONPATH."""

    def __init__(self, suite: Suite, launch: Launch, today: SubjectSpec, session: str | None) -> None:
        self._suite, self._launch, self._today, self._session = suite, launch, today, session
        self._subject: WatchedSubject | None = None

    def call(self, request: Request, repeat: int) -> Calls:
        """Return the subject's answers. Raises Rejected if it may be today's program."""
        spec, folder = self._launch.spec, self._suite.folder
        try:
            self._subject = subject = self._subject or self._open()
            calls = subject.call(request, repeat)
            folders = [subject.launch.folder / one for one in _own_imports(subject.launch.spec, self._today)]
            starts = tuple(os.path.realpath(one) + os.sep for one in folders)
            is_own = not starts or any(path.startswith(starts) for path in subject.watch.called["used"])
            if not is_own and calls.first.status != "unstarted":
                raise Refusal(
                    f"imported nothing from its PYTHONPATH, {spec.env['PYTHONPATH']}, so it is today's code.",
                    f"Give the folder of its modules, from {self._suite.project.show(folder)}.",
                )
        except (Refusal, TraceevalError, OSError) as error:
            raise Rejected(refusal_of(f"The subject {spec.name}", error)) from None
        return calls

    def close(self) -> Answer | None:
        """End its processes."""
        return self._subject.close() if self._subject else None

    def _open(self) -> WatchedSubject:
        suite, launch, spec = self._suite, self._launch, self._launch.spec
        if _may_build_one_file(spec, self._today, suite.folder):
            if not git.head(suite.folder):
                raise Refusal(
                    f"and {self._today.name} are built differently, and then run by the same command.",
                    "Build each to a place of its own, or commit the project to have them built apart.",
                )
            checkout = Checkout.of_today(git.top(suite.folder))
            watch = Watch(checkout.private, checkout.moved(suite.folder))
            return CheckoutSubject(suite, spec, checkout, Start(dict(os.environ)), watch, launch.at_once)
        watch = Watch(PrivateFolder(suite.project.rootdir), launch.folder)
        return WatchedSubject(
            replace(launch, variables=watch.variables, startup=str(STARTUP)), watch, {}, self._session
        )


def _may_build_one_file(other: SubjectSpec, today: SubjectSpec, folder: Path) -> bool:
    """Whether two subjects' builds may overwrite each other.

    Any two different builds may. Without a commit they cannot be kept apart, so then only subjects that run
    the same command count.
    """
    if other.build and today.build and other.build != today.build and git.head(folder):
        return True
    programs = [(one.python, one.command[:1], one.server[:1]) for one in (other, today)]
    is_other_script = other.command[1:2] != today.command[1:2] and not os.path.dirname(
        "".join(other.command[:1])
    )
    differ = (other.build, other.env) != (today.build, today.env)
    return bool(other.build and today.build) and differ and programs[0] == programs[1] and not is_other_script


def _own_imports(other: SubjectSpec, today: SubjectSpec) -> list[str]:
    """Return the folders of the other subject's PYTHONPATH that today's does not have."""
    theirs = today.env.get("PYTHONPATH", "").split(os.pathsep)
    return [one for one in other.env.get("PYTHONPATH", "").split(os.pathsep) if one and one not in theirs]
