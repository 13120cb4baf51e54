"""Seeing which files a subject in a copy really reads, and which programs it really starts."""

import os
import re
import shlex
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..subjects.spec import SubjectSpec
from .cache import name_for
from .files import write_program
from .redirect import PYTHON, search_path

_VARIABLE = "TRACEEVAL_SEEN"
"""Names the log. `sitecustomize` writes to it too."""
_READ = re.compile(r'O_RD.* = \d+<([\\x0-9a-f]+)>$|execve\("([\\x0-9a-f]+)"', re.MULTILINE)


class Watch:
    """A log to which the subject's processes add `read PATH` and `start PROGRAM`, each ended by a NUL."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._log = home / f"seen-{uuid.uuid4().hex}"

    def watched(self, spec: SubjectSpec, programs: Mapping[str, str]) -> SubjectSpec:
        """Return the subject with the log, and with a PATH on which each of `programs` notes its start."""
        env = {**spec.env, _VARIABLE: str(self._log)}
        if programs:
            folder = self._home / f"watch-{name_for(programs)}"
            for word, program in programs.items():
                note = f"printf 'start %s\\0' {shlex.quote(word)} >> \"${{{_VARIABLE}:-/dev/null}}\""
                write_program(folder / word, f'#!/bin/sh\n{note}\nexec {shlex.quote(program)} "$@"\n')
            env["PATH"] = os.pathsep.join([str(folder), search_path(spec)])
        return replace(spec, env=env)

    def take(self) -> tuple[list[str], list[str]]:
        """Return the paths read and the programs started since this was last asked."""
        rows = [row.partition(" ") for row in _take(self._log).split("\0")]
        read, started = ({name for verb, _, name in rows if verb == one} for one in ("read", "start"))
        return sorted(read), sorted(started)

    def traced(self, spec: SubjectSpec) -> SubjectSpec | None:
        """Return the subject under strace. None if that is not installed, or Python notes its own reads."""
        argv, strace = spec.command or spec.server, shutil.which("strace")
        if not strace or not argv or PYTHON.fullmatch(os.path.basename(argv[0])):
            return None
        argv = (strace, "-fqqyxx", "-etrace=/^(open|execve)", f"-o{self._log}.trace", "-z", *argv)
        return replace(spec, command=argv) if spec.command else replace(spec, server=argv)

    def take_traced(self) -> list[str]:
        """Return the files that the subject read or ran under strace."""
        found = _READ.findall(_take(Path(f"{self._log}.trace")))
        paths = {os.fsdecode(bytes.fromhex("".join(pair).replace("\\x", ""))) for pair in found}
        return sorted(path for path in paths if os.path.isabs(path) and os.path.isfile(path))


def _take(log: Path) -> str:
    try:
        data = log.read_bytes()
    except OSError:
        return ""
    log.unlink()
    return os.fsdecode(data)
