"""Running a subject's `build` once a session, so that a stale binary is never tested."""

import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..findings import Finding, Rejected
from ..values.text.one_line import command_line
from .answer import Answer, Calls, Request, Subject
from .process.child import Child, exchange
from .process.system import system
from .spec import Launch


def stamps(session: str) -> Path:
    """Return the folder in which a session's xdist workers record what they have built."""
    return Path(tempfile.gettempdir(), f"traceeval-build-{session}")


class Built:
    """A subject whose `build` runs before its first call. If that fails, every call raises Rejected."""

    def __init__(self, subject: Subject, launch: Launch, session: str | None) -> None:
        self._subject = subject
        self._launch = launch
        self._session = session

    def call(self, request: Request, repeat: int) -> Calls:
        self.build()
        return self._subject.call(request, repeat)

    def build(self) -> None:
        """Run the build, unless it has run. Raises Rejected if it failed."""
        state = self._launch.build
        if state.failure is None:
            state.failure = self._build_once(self._session) if self._session else self._build()
        if state.failure:
            raise _failed("build", self._launch.spec.build, state.failure)

    def close(self) -> Answer | None:
        return self._subject.close()

    def _build_once(self, session: str) -> list[str]:
        from filelock import FileLock

        spec = self._launch.spec
        name = hashlib.sha256(ascii((self._launch.folder, spec.build, spec.env)).encode()).hexdigest()
        stamps(session).mkdir(mode=0o700, exist_ok=True)
        stamp = stamps(session) / name
        with FileLock(stamp.with_suffix(".lock")):
            if not stamp.exists():
                stamp.write_text(json.dumps(self._build()), "utf-8")
            return list(json.loads(stamp.read_text("utf-8")))

    def _build(self) -> list[str]:
        launch = self._launch
        return _run(launch.spec.build, launch.folder, launch.with_variables(launch.spec.env))


def run_step(name: str, argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
    """Run a command that a subject needs first, such as its `install`. Raises Rejected if it fails."""
    if failure := _run(argv, folder, env):
        raise _failed(name, argv, failure)


def _failed(name: str, argv: Sequence[str], failure: Sequence[str]) -> Rejected:
    message = f"The {name} `{command_line(argv)}` {failure[0]}, so the subject was not called."
    return Rejected(Finding("build-failed", message, tuple(failure[1:]), f"Fix the {name}."))


def _run(argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> list[str]:
    """Run a command. Returns [] if it succeeds; otherwise how it ended, then the lines that it printed."""
    try:
        child = Child(argv, folder, env)
    except OSError as error:
        return [f"cannot be started ({error.strerror})"]
    try:
        child.send(b"", last=True)
        while child.code is None:
            exchange([child])
            child.keep_printed(bytes(child.stdout))
            child.stdout.clear()
    finally:
        child.kill()
    return [system.ending(child.code), *child.take_printed().splitlines()] if child.code else []
