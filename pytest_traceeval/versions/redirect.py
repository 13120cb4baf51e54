"""Making a subject that runs in a copy run the copy's code, however it would find today's."""

import filecmp
import json
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath

from ..errors import TraceevalError
from ..subjects.spec import SubjectSpec
from ..suites.suite import Suite
from .cache import name_for
from .copy import NODE_MODULES, STARTUP, Copy, is_environment, keeping_startup
from .files import read_text, write_program

SYSTEM_FOLDERS = ("/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
ISOLATED = re.compile(
    r"\b(python|pypy)[\d.]*[\"']? (-[a-zA-Z]+ )*-[bBdOPqsuv]*[IES]"
    r"|\b(env -i|env -u PYTHONPATH|unset PYTHONPATH)\b[\s\S]*\b(python|pypy)"
)
PYTHON = re.compile(r"(python|pypy)[\d.]*")
_INSTALLS = re.compile(
    r"\b((pip[\d.x]*|maturin|setup\.py|make|cargo|go) (install|develop)|cmake --install)\b"
    r"(?!.*(--target|--prefix|--root| -t |(?i:prefix=)|DESTDIR=))"
)


def redirected(
    spec: SubjectSpec, suite: Suite, copy: Copy, names: Sequence[str], entries: Sequence[str]
) -> SubjectSpec:
    """Return the subject with each path, program and import that led into the checkout led into the copy.

    `names` are the files of both versions, and `entries` the copy's folders for the suite's imports.
    Raises TraceevalError for a subject that cannot be redirected.
    """
    check_not_isolated(" ".join((*spec.command, *spec.server)), "its command")
    if _INSTALLS.search(" ".join(spec.build)):
        raise TraceevalError("its `build` would install the old code over today's")

    def word(text: str) -> str:
        path = Path(os.path.normpath(suite.folder / text))
        is_relative = os.sep in text and not os.path.isabs(text)
        leaves_the_copy = is_relative and not copy.owns(path.parent.resolve() / path.name)
        return str(path) if leaves_the_copy and os.path.exists(path) else keeping_startup(copy.moved_in(text))

    # pytest's own variable holds a node id, and the others are set for each process.
    inherited = {n: v for n, v in os.environ.items() if n not in ("PWD", "OLDPWD", "PYTEST_CURRENT_TEST")}
    env = {name: moved for name, value in inherited.items() if (moved := copy.moved_in(value)) != value}
    env |= {name: os.pathsep.join(map(word, value.split(os.pathsep))) for name, value in spec.env.items()}
    search = search_path(spec)
    folders = [str(copy.moved(Path(one))) if os.path.isabs(one) else one for one in search.split(os.pathsep)]
    env["PATH"] = os.pathsep.join([str(_stand_ins(copy, search)), *folders])
    imports = [*filter(None, [env.get("PYTHONPATH", inherited.get("PYTHONPATH"))])]
    if imports and spec.python and "PYTHONPATH" not in spec.env:
        # A subject's own PYTHONPATH goes before the suite's folders, but an inherited one comes after them.
        imports[:0] = entries
    env["PYTHONPATH"] = os.pathsep.join([str(STARTUP), *imports])
    # Bytecode is trusted by size and whole seconds, and a file of a scratch copy may change faster.
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    places = {"checkout": str(copy.checkout), "copy": str(copy.top), "packages": _packages(copy, names)}
    # A command's stderr may be output, and a warning from compiling must be there each time.
    places["compiled"] = str(copy.home / "compiled") if spec.python else ""
    env["TRACEEVAL_COPY"] = json.dumps(places)
    return replace(
        spec,
        command=tuple(map(word, spec.command)),
        server=tuple(map(word, spec.server)),
        build=tuple(map(word, spec.build)),
        outputs=spec.outputs and copy.moved_in(spec.outputs),
        interpreter=spec.interpreter and word(spec.interpreter),
        env=env,
    )


def check_not_isolated(commands: str, where: str) -> None:
    """Raise TraceevalError if shell commands start a Python that would ignore our PYTHONPATH."""
    if found := ISOLATED.search(commands):
        raise TraceevalError(
            f"`{found[3] or found[0]}` in {where} keeps Python's imports from being led to the old code"
        )


def search_path(spec: SubjectSpec) -> str:
    """Return the PATH on which a subject finds programs."""
    return spec.env.get("PATH", os.environ.get("PATH", os.defpath))


def _packages(copy: Copy, names: Sequence[str]) -> dict[str, str]:
    """The project's top-level modules, each with its folder in the copy. An installed one is today's."""
    projects = {PurePath(), *(PurePath(one).parent for one in names if one.endswith(_PROJECT_FILES))}
    roots = {str(project / below) for project in projects for below in (".", "src", "lib", "python")}
    known = set(names)
    found: dict[str, str] = {}
    for name in (one for one in names if one.endswith(".py")):
        root, module = os.path.split(name.removesuffix("/__init__.py").removesuffix(".py"))
        modules = [module] if (root or ".") in roots else []
        if name.endswith("/__init__.py") and f"{root}/__init__.py" not in known:
            # A package within a namespace package, which has no file of its own.
            folder = PurePath(root, module)
            modules += [
                ".".join(folder.relative_to(one).parts) for one in roots if folder.is_relative_to(one)
            ]
        for module in modules:
            if module not in found or (copy.top / name).exists():
                found[module] = root
    return found


def _stand_ins(copy: Copy, search: str) -> Path:
    """A folder for the front of PATH. For each program there that is today's, it runs the copy's."""
    programs = todays_programs(copy.checkout, search)
    launchers = {
        name: copy.moved_in_script(text) for name, text in launchers_of(copy.checkout, search).items()
    }
    folder = copy.home / f"bin-{name_for(programs, launchers)}"
    folder.mkdir(exist_ok=True)
    for name, today in programs.items():
        # A script and not a link, since a link that leads nowhere would be passed over for today's.
        script = f'#!/bin/sh\nexec {shlex.quote(str(copy.moved(today)))} "$@"\n'
        write_program(folder / name, script)
    for name, script in launchers.items():
        write_program(folder / name, script)
    return folder


@cache
def launchers_of(checkout: Path, search: str) -> dict[str, str]:
    """Return the text of each script on PATH that lies outside the checkout and holds a path into it."""
    copy, found = Copy(checkout, checkout), {}
    # Most of these scripts share their lines that hold a path.
    leads_in = cache(lambda line: copy.moved_in_script(f"#! {line}") != f"#! {line}")
    for name, entry in _on_path(search).items():
        if not entry.path.startswith(SYSTEM_FOLDERS) and _is_script(entry.path):
            text = read_text(path := Path(entry))
            if any(leads_in(line) for line in text.splitlines() if "/" in line) and copy.moved(path) == path:
                found[name] = text
    return found


@cache
def todays_programs(checkout: Path, search: str) -> dict[str, Path]:
    """Return each program on PATH that is a link to, or a copy of, a file of the checkout, with that file."""
    owns, on_path = Copy(checkout, checkout).owns, _on_path(search)
    found = {}
    for file in _walk(checkout):
        twin = on_path.get(file.name)
        if twin and twin.is_file() and file.is_file() and filecmp.cmp(file, twin, shallow=False):
            found[file.name] = file
    for name, entry in on_path.items():
        real = os.path.realpath(entry) if entry.is_symlink() else ""
        if real.startswith(str(checkout)) and owns(Path(real)) and NODE_MODULES not in Path(real).parts:
            found[name] = Path(real)
    return found


def _is_script(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK | os.X_OK)):
        return False
    with open(path, "rb", buffering=0) as file:
        return file.read(2) == b"#!"


def _on_path(search: str) -> dict[str, os.DirEntry[str]]:
    on_path: dict[str, os.DirEntry[str]] = {}
    for folder in search.split(os.pathsep):
        if os.path.isabs(folder) and os.access(folder, os.R_OK) and os.path.isdir(folder):
            on_path = {entry.name: entry for entry in os.scandir(folder)} | on_path
    return on_path


def _walk(checkout: Path) -> Iterable[Path]:
    """Every file, ignored ones too, since a program that was built and then installed is one of those."""
    for parent, folders, files in os.walk(checkout):
        folders[:] = [
            name
            for name in folders
            if name not in (".git", NODE_MODULES) and not is_environment(Path(parent, name))
        ]
        yield from (Path(parent, name) for name in files)
