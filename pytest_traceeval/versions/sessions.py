"""The outputs of ordinary tests: a pytest session of only the tests concerned, in a version's checkout."""

import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import TraceevalError
from ..findings import Finding, Rejected, note
from ..runs.git.tree import Tree
from ..subjects.answer import Answer, Calls, Request
from ..subjects.opening import open_subject
from ..subjects.spec import Launch, SubjectSpec
from ..suites.check_keys import file_of, test_of
from ..suites.suite import Suite
from ..values.limits import Limits
from ..values.wire import unpack
from .cache import scratch_folder
from .copy import Copy
from .files import committed_files, copy_file, export, working_files
from .outputs import NEW_CASE, Outputs
from .sources import is_code
from .subject import CopiedSubject, with_paths
from .watch import Watch

_PLUGIN = "pytest_traceeval.plugin.fixture.recording"
_TEST_FILE = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|conftest)\.py$)")
_DAY = 24 * 60 * 60
Checkout = tuple[Copy, Sequence[str]]
"""A copy of the project, with the names of the files of both versions."""


@dataclass
class Recording:
    """What a session is asked to run, and what it fills in. It travels both ways in one file."""

    tests: set[str] | None
    """The node ids to run. None is every test that takes the fixture."""
    repeat: int
    tags: dict[str, list[str]] = field(default_factory=dict)
    """The tags of each test that was collected."""
    checks: dict[str, Calls] = field(default_factory=dict)
    """In the file, each output is packed as a subject sends it, so that it may hold bytes."""
    errors: dict[str, str] = field(default_factory=dict)
    """The last line of each failure, by the node id of its test or collector."""


class SessionOutputs(Outputs):
    """Runs each test at most once, and keeps what its checks were given."""

    is_conclusive = False

    def __init__(
        self,
        suite: Suite,
        repeat: int,
        checkout: Callable[[], AbstractContextManager[Checkout | None]] = nullcontext,
        name: str = "",
    ) -> None:
        """`checkout` gives the copy to run in, or None for the working tree.

        A version with a `name` is a baseline: a check that it lacks is `new-case`, and not a failure.
        """
        self._suite, self._checkout, self._name = suite, checkout, name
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
            with self._checkout() as checkout, tempfile.TemporaryDirectory(prefix="traceeval-") as folder:
                done = _record(self._suite, done, checkout, Path(folder))
        except (TraceevalError, OSError) as error:
            message = f"The tests cannot be run{self._name and f' on {self._name}'}: {error}"
            self._refusal = Finding(
                "baseline-refused", message, remedy="Correct that, or name another commit."
            )
        self._keys |= {test: [] for test in (*(tests or ()), *done.tags)}
        for key in done.checks:
            self._keys[test_of(key)].append(key)
        self.recorded.tags |= done.tags
        self.recorded.checks |= done.checks
        self.recorded.errors |= done.errors

    def call(self, request: Request, repeat: int) -> Calls:
        """Return what a check was given. Its test has already decided how often to call."""
        self.prepare([request.key])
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


@contextmanager
def checkout_of(tree: Tree) -> Iterator[Checkout]:
    """Give a temporary copy of a commit."""
    with scratch_folder(tree.top) as home:
        copy = Copy(tree.top, home)
        names = sorted({*committed_files(tree.top, tree.commit), *working_files(tree.top)})
        export(tree.top, tree.commit, copy.top)
        copy.lead_in(names)
        copy.connect(names)
        yield copy, names


def _record(suite: Suite, asked: Recording, checkout: Checkout | None, folder: Path) -> Recording:
    """Run one session. Raises TraceevalError if it cannot be kept from running today's code."""
    files = sorted({file_of(test) for test in asked.tests or () if (suite.root / file_of(test)).exists()})
    if asked.tests and not files:
        return asked
    file = folder / "recording"
    file.write_bytes(pickle.dumps(asked))
    command = (
        sys.executable,
        "-m",
        "pytest",
        "-p",
        _PLUGIN,
        "--rootdir=.",
        "-o",
        f"cache_dir={folder}/cache",
    )
    env = {name: value for name, value in os.environ.items() if name == "PYTHONHASHSEED"}
    env |= {"TRACEEVAL_RECORDING": str(file), "PYTHONDONTWRITEBYTECODE": "1"}
    spec = SubjectSpec("pytest", command=(*command, "-q", "--tb=line", *files), io="text", env=env)
    # A mixture of two versions may never end.
    suite = replace(suite, timeout=suite.timeout * (len(asked.tests) + 1) if asked.tests else _DAY)
    paths = {}
    if checkout:
        calls = _call_in_copy(suite, spec, files, *checkout)
        paths[str(checkout[0].top)] = str(checkout[0].checkout)
    else:
        with closing(open_subject(Launch(spec, suite.imports, suite.timeout))) as session:
            calls = session.call(Request(""), 1)
    done: Recording = pickle.loads(file.read_bytes())
    if done == asked:
        done.errors[""] = f"pytest {calls.first.message or 'collected nothing'}"
    for key, given in done.checks.items():
        answers = (replace(answer, output=unpack(answer.output)) for answer in given.processes[0])
        done.checks[key] = Calls((tuple(with_paths(answer, paths) for answer in answers),))
    return done


def _call_in_copy(
    suite: Suite, spec: SubjectSpec, files: Sequence[str], copy: Copy, names: Sequence[str]
) -> Calls:
    """Run today's test files, with their conftest.py files and our settings, on the copy's code."""
    root = suite.root.resolve()
    conftests = {root / above / "conftest.py" for file in files for above in Path(file).parents}
    for path in {*conftests, *(root / file for file in files), root / suite.path.name}:
        name = path.relative_to(copy.checkout).as_posix()
        # A module that holds its own tests is part of the program, and stays the version's.
        if path.exists() and (
            _TEST_FILE.search(name) or not copy.moved(path).exists() or path.suffix != ".py"
        ):
            copy_file(path.resolve(), copy.moved(path))
            copy.lead_in([name])
    watch = Watch(copy.home)
    # The suite's limit is for one output, and not for what pytest prints.
    with closing(CopiedSubject(replace(suite, limits=Limits()), watch.watched(spec, {}), copy, names)) as one:
        calls = one.call(Request(""), 1)
    for path in filter(copy.owns, map(Path, watch.take()[0])):
        name = path.relative_to(copy.checkout).as_posix()
        if (name in names or is_code(path)) and copy.differs(name):
            raise TraceevalError(f"they used today's {name}, by a path that cannot be redirected.")
    return calls
