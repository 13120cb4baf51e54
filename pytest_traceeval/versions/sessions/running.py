"""The outputs of ordinary tests: a pytest session of only the tests concerned, in a version's checkout."""

import os
import pickle
import re
import sys
import tomllib
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Finding, Rejected, note
from ...subjects.answer import Answer, Calls, Request
from ...subjects.opening import open_subject
from ...subjects.process.child import only
from ...subjects.process.folders import TemporaryFolder
from ...subjects.process.system import system
from ...subjects.python.importing import ImportPath
from ...subjects.spec import Launch, SubjectSpec
from ...subjects.surroundings import Surroundings
from ...suites.check_keys import file_of, test_of
from ...suites.settings.loading import suite_with
from ...suites.suite import Suite
from ...values.wire import unpack
from ..checkout import Checkout
from ..conftests import Start
from ..evidence import TOOLS, Evidence, Refusal
from ..files import is_code, read_file
from ..folders import PrivateFolder, usual_paths
from ..old import UNWATCHED, check_differs, refusal_of
from ..outputs import NEW_CASE, Outputs
from ..packages import provide
from ..subject import with_paths
from ..this_process import this_process
from ..watch import STARTUP, Watch

_PLUGIN = "pytest_traceeval.plugin.fixture.recording"
_TEST_FILE = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_test)\.py$)")
_TEST_INPUT = re.compile(r"(^|/)tests?/(.*/)?[^./][^/]*$")
DAY = 24 * 60 * 60
Excuse = tuple[str, str]
"""How a test was skipped or xfailed, and the reason."""


@dataclass
class Recording:
    """What a session is asked to run, and the results that it fills in. One file carries both."""

    tests: set[str] | None
    """The node ids to run. None is every test that takes the fixture."""
    repeat: int
    in_context: bool = False
    """Whether the tests that come before them run too, as in the session that the command line asks for."""
    suite: str = ""
    """The folder of a suite, if `tests` are the keys of its cases."""
    calls_subject: bool = True
    """Whether a suite's cases call their subject. If not, they only show whether they have an xfail mark."""
    excuses: dict[str, Excuse] = field(default_factory=dict)
    skip_themselves: set[str] = field(default_factory=set)
    """The tests whose skip or xfail came from running code, and not from a mark."""
    tags: dict[str, list[str]] = field(default_factory=dict)
    """The tags of each test that was collected."""
    checks: dict[str, Calls] = field(default_factory=dict)
    """In the file, each output is packed as a subject sends it, so that it may hold bytes."""
    errors: dict[str, str] = field(default_factory=dict)
    """The last line of each failure, by the node id of its test or collector."""
    has_ended: bool = False
    """Whether the session ran to its end and wrote this back."""


def record(
    asked: Recording,
    python: str,
    folder: Path,
    variables: dict[str, str],
    arguments: Sequence[str],
    timeout: float = DAY,
    surroundings: Surroundings | None = None,
) -> Recording:
    """Run one pytest session from a folder, and return what it has filled in."""
    with TemporaryFolder() as scratch:
        file = Path(scratch, "recording")
        file.write_bytes(pickle.dumps(asked))
        given = file.stat().st_ino
        ending = run_pytest(_PLUGIN, file, python, folder, variables, arguments, timeout, surroundings)
        done: Recording = pickle.loads(file.read_bytes())
        has_ended = file.stat().st_ino != given
    if done == asked:
        done.errors[""] = ending
    return replace(done, has_ended=has_ended)


def run_pytest(
    plugin: str,
    file: Path,
    python: str,
    folder: Path,
    variables: dict[str, str],
    arguments: Sequence[str],
    timeout: float,
    surroundings: Surroundings | None = None,
) -> str:
    """Run pytest with a plugin of ours that talks through `file`. Return a message on how it ended."""
    options = ("-p", plugin, "-o", f"cache_dir={file.parent}/cache", "-q", "--tb=line")
    own = {name: value for name, value in os.environ.items() if name == "PYTHONHASHSEED"}
    own |= {"TRACEEVAL_RECORDING": str(file), "PYTHONDONTWRITEBYTECODE": "1"}
    spec = SubjectSpec("pytest", command=(python, "-m", "pytest", *options, *arguments), io="text", env=own)
    launch = Launch(spec, ImportPath(folder), timeout, variables=only(variables), startup=str(STARTUP))
    with closing(open_subject(replace(launch, only=surroundings))) as session:
        calls = session.call(Request(""), 1)
    said = [
        line for line in calls.printed.strip().splitlines() if not line.startswith(("  inifile", "  rootdir"))
    ]
    return f"pytest {calls.first.message or 'collected nothing'}" + "".join(f": {line}" for line in said[-1:])


class SessionOutputs(Outputs):
    """Runs each test at most once, and keeps what its checks were given."""

    is_conclusive = False

    def __init__(
        self,
        suite: Suite,
        repeat: int,
        start: Start,
        checkout: Callable[[], Checkout] | None = None,
        name: str = "",
        today: "SessionOutputs | None" = None,
    ) -> None:
        """`checkout` is called once for the checkout to run in. Without it, sessions run in the working tree.

        A version with a `name` is a baseline: a check that it lacks is `new-case`, and not a failure. It is
        compared with the sessions of `today`, or else with this process.
        """
        self._suite, self._start, self._open, self._name, self._today = suite, start, checkout, name, today
        self.recorded = Recording(set(), repeat)
        self._keys: dict[str, list[str]] = {}
        self._refusal: Finding | None = None

    def prepare(self, keys: Collection[str]) -> Collection[str]:
        """Run the tests of these keys in one session. Return the keys of all the checks that they made."""
        tests = set(map(test_of, keys))
        if waiting := {test for test in tests if test not in self._keys}:
            self.run(waiting)
        return [key for test in tests for key in self._keys[test]]

    def run(self, tests: set[str] | None) -> None:
        """Run these tests, or with None all that take the fixture, and add what they give to `recorded`."""
        done = Recording(tests, self.recorded.repeat)
        try:
            done = self._record(done)
        except (Refusal, Rejected, TraceevalError, OSError) as error:
            self._refusal = refusal_of(f"The code{self._name and f' at {self._name}'}", error)
        self._keys |= {test: [] for test in (*(tests or ()), *done.tags)}
        for key in done.checks:
            self._keys[test_of(key)].append(key)
        self.recorded.tags |= done.tags
        self.recorded.checks |= done.checks
        self.recorded.errors |= done.errors

    def call(self, request: Request, repeat: int) -> Calls:
        """Return the values that a check was given. `repeat` is ignored, since the test has already run."""
        self.prepare([request.key])
        if self._name and not self._refusal:
            try:
                self._check(request.key)
            except Refusal as error:
                raise Rejected(refusal_of(f"The code at {self._name}", error)) from None
        if self._refusal:
            raise Rejected(self._refusal)
        if request.key in self.recorded.checks:
            return self.recorded.checks[request.key]
        errors, places = self.recorded.errors, (test_of(request.key), file_of(request.key), "")
        cause = next((errors[place] for place in places if place in errors), "its test makes no such check")
        if self._name:
            message = f"{self._name} gives no output for this check ({cause}), so its approved one stands in."
            raise Rejected(note(NEW_CASE, message))
        return Calls(((Answer("crash", message=cause, classes=(cause.partition(":")[0],)),),))

    def close(self) -> None:
        """No process outlives its session."""

    def beside_test(self) -> AbstractContextManager[None]:
        """Watch the Pythons that the test starts, as well as this process."""
        return this_process().with_children(self._suite.root)

    @property
    def unwatched(self) -> str:
        """Today's tests run in pytest's own process, which is not traced."""
        return "only Python's own files were watched in today's tests" if system.can_trace() else UNWATCHED

    @cached_property
    def settings(self) -> Suite | None:
        """The tests' suite as the commit describes it. It needs no settings file."""
        data = self._checkout.tree.file(self._suite.path) if self._checkout else None
        try:
            return suite_with(self._suite, tomllib.loads((data or b"").decode("utf-8-sig")))
        except ValueError as error:
            raise TraceevalError(f"{self._suite.shown} at {self._name}: {error}") from None

    @cached_property
    def _checkout(self) -> Checkout | None:
        return self._open() if self._open else None

    @cached_property
    def _watch(self) -> Watch:
        if checkout := self._checkout:
            return Watch(checkout.private, checkout.moved(self._suite.root))
        return Watch(PrivateFolder(self._suite.root), self._suite.root)

    @cached_property
    def _evidence(self) -> Evidence:
        assert self._checkout
        tools = self._start.variables.get(TOOLS, "").split()
        return Evidence(self._checkout, self._watch, self._suite.shown, tools)

    def _check(self, key: str) -> None:
        evidence = self._evidence
        evidence.today = self._today._watch if self._today and self._today._keys else None
        evidence.check()
        if key not in self.recorded.checks:
            evidence.explain_failure(self._watch.called["missed"], new_files=False)

    def _record(self, asked: Recording) -> Recording:
        """Run one session, and return what it has filled in."""
        suite, checkout = self._suite, self._checkout
        files = sorted({file_of(test) for test in asked.tests or () if (suite.root / file_of(test)).exists()})
        if asked.tests and not files:
            return asked
        if checkout:
            if self._name:
                check_differs(checkout, self._name, self._start)
            self._give_tests(checkout, files)
        python, root, env = self._set_up()
        paths = {str(checkout.top): str(checkout.working_tree)} | usual_paths(env) if checkout else {}
        # A mixture of two versions may never end.
        timeout = suite.timeout * (len(asked.tests) + 1) if asked.tests else DAY
        done = record(asked, python, root, env | self._watched, self._arguments(files), timeout)
        self._watch.take()
        if self._name and not done.has_ended:
            # Otherwise the approved outputs would stand in for every check, and nothing would be compared.
            self._evidence.explain_failure(self._watch.called["missed"], new_files=False)
            raise Refusal(
                f"cannot run the tests. There, {done.errors['']}",
                "Name a commit at which they run. An environment that `install` makes needs pytest and "
                "pytest-traceeval.",
            )
        return _unpacked(done, paths)

    def _set_up(self, *, keeps_bytecode: bool = False) -> tuple[str, Path, dict[str, str]]:
        """Lend and install what a checkout needs. Return the Python, folder and variables for a session."""
        suite, env = self._suite, dict(self._start.variables)
        if not (checkout := self._checkout):
            return sys.executable, suite.root, env
        root, env = checkout.moved(suite.root), checkout.variables(env, keeps_bytecode=keeps_bytecode)
        lend, install = (suite.settings.get(key, ()) for key in ("lend", "install"))
        python = provide(checkout, root, lend, install, only(env | self._watch.variables))
        self._watch.take(building=True)
        return python or sys.executable, root, env

    @property
    def _watched(self) -> dict[str, str]:
        """The variables that turn watching on. A trial gets none, since nobody looks at what it used."""
        return self._watch.variables if self._name or not self._checkout else {}

    def _arguments(self, files: Sequence[str]) -> list[str]:
        given = self._start.arguments
        return ["--rootdir=.", *(map(self._checkout.moved_in, given) if self._checkout else given), *files]

    def _give_tests(self, checkout: Checkout, files: Sequence[str]) -> None:
        """Copy today's test files into the checkout.

        Its own `conftest.py` files stay, with their variables.
        """
        root = self._suite.root.resolve()
        packages = {root / above / "__init__.py" for file in files for above in Path(file).parents}
        for path in (*(root / file for file in files), root / self._suite.path.name, *packages):
            name = path.relative_to(checkout.working_tree).as_posix()
            is_new = not checkout.moved(path).exists()
            # A module that holds its own tests is part of the program, and stays the version's.
            is_test = _TEST_FILE.search(name) and (is_new or path not in packages)
            if path.exists() and (is_test or path.suffix != ".py" or (is_new and path not in packages)):
                checkout.put({name: read_file(path.resolve())})
        # A new test may have new input files. A hidden one, such as `.env`, is a setting.
        for name in filter(_TEST_INPUT.search, checkout.todays - checkout.committed):
            if not is_code(path := checkout.working_tree / name):
                checkout.put({name: read_file(path)})


class RepeatedSessions(SessionOutputs):
    """Sessions in the working tree that repeat a command line from its folder, in other surroundings."""

    def __init__(
        self, suite: Suite, repeat: int, start: Start, folder: Path, surroundings: Surroundings
    ) -> None:
        super().__init__(suite, repeat, start)
        self._folder, self._surroundings = folder, surroundings

    def _record(self, asked: Recording) -> Recording:
        root, folder, start = self._suite.root, self._folder, self._start
        files = {Path(os.path.relpath(root / file_of(test), folder)).as_posix() for test in asked.tests or ()}
        words = [f"--rootdir={root}", *start.arguments, *sorted(files)]
        done = record(asked, sys.executable, folder, dict(start.variables), words, DAY, self._surroundings)
        return _unpacked(done, {})


def _unpacked(done: Recording, paths: dict[str, str]) -> Recording:
    """Unpack the outputs of a session's checks, and replace `paths` in them."""
    for key, given in done.checks.items():
        answers = (replace(answer, output=unpack(answer.output)) for answer in given.processes[0])
        done.checks[key] = Calls((tuple(with_paths(answer, paths) for answer in answers),))
    return done
