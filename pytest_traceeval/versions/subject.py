"""A subject that runs in a copy, and answers as though it had run in the checkout."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..subjects.answer import Answer, Calls, Request
from ..subjects.build import Built
from ..subjects.opening import open_subject
from ..subjects.python.importing import ImportPath
from ..subjects.spec import Launch, SubjectSpec
from ..suites.settings.ini import options_in, pythonpath_of
from ..suites.suite import Suite
from ..values.canonical import compact
from ..values.wire import pack, unpack
from .copy import Copy, keeping_startup
from .redirect import redirected


class CopiedSubject:
    """Calls a subject in a copy of the checkout. It is not built until `build` is called."""

    def __init__(
        self, suite: Suite, spec: SubjectSpec, copy: Copy, names: Sequence[str], at_once: int | None = None
    ) -> None:
        """`names` are the files of both versions. Raises TraceevalError if it cannot be redirected."""
        self._copy = copy
        self._folder = suite.folder
        folder = copy.moved(suite.folder)
        folder.mkdir(parents=True, exist_ok=True)
        imports = ImportPath(folder, _pythonpath(suite, copy))
        spec = redirected(spec, suite, copy, names, imports.entries)
        self._launch = Launch(spec, imports, suite.timeout, suite.limits, at_once)
        self._subject = open_subject(replace(self._launch, spec=replace(spec, build=())))

    def build(self) -> None:
        """Run the subject's `build` in the copy, if it has one. Raises Rejected if that fails."""
        if self._launch.spec.build:
            Built(self._subject, self._launch, None).build()

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject. In its answers, each path into the copy is written as the checkout's."""
        paths = {keeping_startup("PYTHONPATH="): "PYTHONPATH=", str(self._copy.top): str(self._copy.checkout)}
        # A command-line tool is given the case's files in a fresh folder, wherever they come from.
        if request.file and (request.whole_file or request.is_path) and self._launch.spec.io != "cli":
            top, placed = self._copy.place(request.file)
            here = os.path.relpath(placed, self._launch.folder)
            if top != self._copy.top:
                today = os.path.relpath(request.file, self._folder)
                paths |= {here.removesuffix(placed.name): today.removesuffix(placed.name)}
                paths |= {os.path.dirname(here): os.path.dirname(today), str(top): str(self._copy.checkout)}
            request = replace(request, file=placed, input=here if request.is_path else request.input)
        calls = self._subject.call(request, repeat)
        distinct = {id(answer): answer for answers in calls.processes for answer in answers}
        mended = {key: with_paths(answer, paths) for key, answer in distinct.items()}
        processes = tuple(tuple(mended[id(answer)] for answer in answers) for answers in calls.processes)
        return replace(calls, processes=processes)

    def close(self) -> Answer | None:
        """End its processes, and return any fault that is no one call's."""
        return self._subject.close()


def _pythonpath(suite: Suite, copy: Copy) -> tuple[Path, ...]:
    """pytest's `pythonpath` as the copy has it. What today adds comes last, for a suite that is new."""
    root, entries = suite.project.rootdir, suite.project.pythonpath
    then = pythonpath_of(options_in(copy.moved(root)))
    if then != pythonpath_of(options_in(root)):
        entries = (*(root / entry for entry in then), suite.folder, *entries)
    return tuple(map(copy.moved, entries))


def with_paths(answer: Answer, paths: Mapping[str, str]) -> Answer:
    """Return the answer with each old path in it written as its new one."""
    packed = output = pack(answer.output)
    message, trace, stderr = answer.message, answer.trace, answer.stderr
    for old, new in paths.items():
        output = output.replace(compact(old)[1:-1], compact(new)[1:-1])
        message, trace, stderr = (text.replace(old, new) for text in (message, trace, stderr))
    answer = replace(answer, message=message, trace=trace, stderr=stderr)
    return answer if output == packed else replace(answer, output=unpack(output))
