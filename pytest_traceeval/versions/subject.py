"""A subject that is watched, and has folders of its own: in the working tree, or in a checkout."""

import os
import shutil
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..subjects.answer import Answer, Calls, Request
from ..subjects.build import Built, stamps
from ..subjects.opening import open_subject
from ..subjects.process import disk
from ..subjects.process.child import only
from ..subjects.process.system import system
from ..subjects.python.importing import ImportPath
from ..subjects.spec import Launch, SubjectSpec
from ..suites.settings.ini import options_in, pythonpath_of
from ..suites.suite import Suite
from ..values.canonical import compact
from ..values.wire import pack, unpack
from .checkout import Checkout
from .conftests import Inherited, Start, inherited_in
from .folders import PrivateFolder, own_folders, usual_paths
from .inputs import Inputs
from .outputs import gets_paths
from .packages import provide
from .watch import STARTUP, Watch


class WatchedSubject:
    """Calls a subject and notes what it uses. In its answers, private paths become the usual ones."""

    def __init__(
        self, launch: Launch, watch: Watch, paths: Mapping[str, str], session: str | None = None
    ) -> None:
        self.launch, self.watch, self._paths, self._session = launch, watch, dict(paths), session
        self._subject = open_subject(replace(launch, spec=replace(launch.spec, build=())))
        self.last: Answer | None = None

    def build(self) -> None:
        """Run the subject's `build`, if it has one that has not run. Raises Rejected if that fails."""
        if self.launch.spec.build:
            try:
                Built(self._subject, self.launch, self._session).build()
            finally:
                self.watch.take(building=True)

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject."""
        self.build()
        calls = self._subject.call(request, repeat)
        self.watch.take()
        self.last = calls.first
        if not system.can_trace():
            self._note_named_files()
        distinct = {id(answer): answer for answers in calls.processes for answer in answers}
        mended = {key: with_paths(answer, self._paths) for key, answer in distinct.items()}
        processes = tuple(tuple(mended[id(answer)] for answer in answers) for answers in calls.processes)
        return calls._replace(processes=processes)

    def close(self) -> Answer | None:
        """End its processes, and return any fault that belongs to no single call."""
        return self._subject.close()

    def _note_named_files(self) -> None:
        """Count a program and its arguments as used. Where it cannot be traced, nothing more is known."""
        launch, called = self.launch, self.watch.called
        if argv := launch.spec.command or launch.spec.server:
            above, name = os.path.split(argv[0])
            found = shutil.which(name, path=launch.folder / above if above else launch.env(1).get("PATH"))
            paths = [os.path.realpath(launch.folder / word) for word in (found or argv[0], *argv[1:])]
            called["ran"].add(paths[0])
            called["used"].update(filter(os.path.exists, paths))
            called["missed"].update(paths)


def todays_subject(launch: Launch, working_tree: Path, session: str | None) -> WatchedSubject:
    """Return the working tree's subject. xdist workers share its folders, since they share its build."""
    private = PrivateFolder(working_tree)
    home = stamps(session) if session else private.path
    home.mkdir(mode=0o700, exist_ok=True)
    own, watch = own_folders(home, working_tree, os.environ), Watch(private, launch.folder)
    launch = replace(launch, variables=own | watch.variables, startup=str(STARTUP))
    return WatchedSubject(launch, watch, usual_paths(own), session)


class CheckoutSubject(WatchedSubject):
    """A suite's subject in a checkout, with today's inputs. It is not built until `build` is called."""

    def __init__(
        self,
        suite: Suite,
        spec: SubjectSpec,
        checkout: Checkout,
        start: Start,
        watch: Watch | None = None,
        at_once: int | None = None,
    ) -> None:
        """Lends and installs what the checkout needs. Raises Rejected if that fails."""
        watched = watch.variables if watch else {}
        watch = watch or Watch(checkout.private, suite.folder)
        self._suite, self._checkout, self._inputs = suite, checkout, Inputs(checkout, suite.root)
        folder = checkout.moved(suite.folder)
        folder.mkdir(parents=True, exist_ok=True)
        env = checkout.variables(start.variables, keeps_bytecode=bool(spec.python)) | watched
        try:
            python = provide(
                checkout, folder, spec.lend, spec.install, only({**env, **_moved(spec, suite, checkout).env})
            )
            env = checkout.variables(start.variables, keeps_bytecode=bool(spec.python)) | watched
            watch.take(building=True)
            self._inherited: Inherited = inherited_in(checkout, suite, start, only(env))
            # Today's conftest.py was not watched, so it is taken to have read what the old one looked for.
            watch.built["wanted"] |= watch.take(building=True)["missed"]
        finally:
            watch.take(building=True)
        spec, self._ours = _moved(spec, suite, checkout), dict(watched)
        if python:
            spec = replace(spec, interpreter=python if spec.python else None)
            self._ours |= {"PATH": os.pathsep.join([os.path.dirname(python), env.get("PATH", "")])}
        imports = ImportPath(folder, _pythonpath(suite, checkout))
        launch = Launch(spec, imports, suite.timeout, suite.limits, at_once, variables=self._variables(""))
        launch = replace(
            launch,
            startup=str(STARTUP),
            gets_paths=gets_paths(suite, spec),
            path=self._inherited.path,
            is_measured=False,
        )
        paths = {str(top): str(checkout.working_tree) for top in (checkout.top, self._inputs.top)}
        super().__init__(launch, watch, paths | usual_paths(env))

    def build(self) -> None:
        """Run the subject's `build` in the checkout. Raises Rejected if that fails."""
        is_due = self.launch.spec.build and self.launch.build.failure is None
        try:
            super().build()
        finally:
            self._checkout.built_at = time.time() if is_due else self._checkout.built_at

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject with today's case."""
        self.build()
        if (variables := self._variables(request.key)) != self.launch.variables:
            self._subject.close()
            self.launch = replace(self.launch, spec=replace(self.launch.spec, build=()), variables=variables)
            self._subject = open_subject(self.launch)
        # A command-line tool is given the case's files in a fresh folder, wherever they come from.
        if request.file and (request.whole_file or request.is_path) and self.launch.spec.io != "cli":
            placed = self._inputs.place(request.file)
            here = disk.relative(placed, self.launch.folder)
            if placed.is_relative_to(self._inputs.top):
                today = disk.relative(request.file, self._suite.folder)
                own = {here.removesuffix(placed.name): today.removesuffix(placed.name)}
                self._paths = own | {os.path.dirname(here): os.path.dirname(today)} | self._paths
                self._paths = dict(sorted(self._paths.items(), key=lambda pair: -len(pair[0])))
            request = request._replace(file=placed, input=here if request.is_path else request.input)
        return super().call(request, repeat)

    def _variables(self, key: str) -> dict[str, str]:
        return only(self._inherited.variables_for(key) | self._ours)


def _moved(spec: SubjectSpec, suite: Suite, checkout: Checkout) -> SubjectSpec:
    """Return the subject with each path into the working tree leading into the checkout."""

    def word(text: str) -> str:
        path = Path(os.path.normpath(suite.folder / text))
        is_relative = os.path.dirname(text) and not os.path.isabs(text)
        leaves = is_relative and not checkout.owns(path.parent.resolve() / path.name)
        return str(path) if leaves and os.path.exists(path) else checkout.moved_in(text)

    return replace(
        spec,
        command=tuple(map(word, spec.command)),
        server=tuple(map(word, spec.server)),
        build=tuple(map(word, spec.build)),
        outputs=spec.outputs and checkout.moved_in(spec.outputs),
        interpreter=spec.interpreter and word(spec.interpreter),
        env={name: os.pathsep.join(map(word, value.split(os.pathsep))) for name, value in spec.env.items()},
    )


def _pythonpath(suite: Suite, checkout: Checkout) -> tuple[Path, ...]:
    """pytest's `pythonpath` as the checkout has it. What today adds comes last, for a suite that is new."""
    root, folders = suite.project.rootdir, suite.project.pythonpath
    then = pythonpath_of(options_in(checkout.moved(root)))
    if then != pythonpath_of(options_in(root)):
        folders = (*(root / one for one in then), suite.folder, *folders)
    return tuple(map(checkout.moved, folders))


def with_paths(answer: Answer, paths: Mapping[str, str]) -> Answer:
    """Return the answer with each key of `paths` in it replaced by its value."""
    packed = output = pack(answer.output)
    message, trace, stderr = answer.message, answer.trace, answer.stderr
    for old, new in paths.items():
        output = output.replace(compact(old)[1:-1], compact(new)[1:-1])
        message, trace, stderr = (text.replace(old, new) for text in (message, trace, stderr))
    answer = replace(answer, message=message, trace=trace, stderr=stderr)
    return answer if output == packed else replace(answer, output=unpack(output))
