"""Finds which package a project is, and the folder that it is imported from."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import TraceevalError, suggest
from ..suites.project import Project
from ..values.reading import read_text
from .package import Package

_NOT_THE_PACKAGE = re.compile(
    r"(tests?|testing|docs?|examples?|benchmarks?|scripts|tools|setup|conftest|noxfile|tasks)"
)
_NAME = re.compile(r"""^(?:name *= *|.*\bname *= *["'])([\w.-]+)""", re.MULTILINE)


def roots_of(project: Project) -> list[Path]:
    """Return the folders that the project's package may be imported from."""
    usual = [project.rootdir / name for name in ("src", ".", "lib", "python")]
    return list(dict.fromkeys(one.resolve() for one in (*project.pythonpath, *usual)))


def locate(name: str, roots: Sequence[Path]) -> Package | None:
    """Return the package of this name from the first folder that has it."""
    is_name = all(part.isidentifier() for part in name.split("."))
    return next((one for root in roots if is_name and (one := Package(name, root)).files), None)


def package_of(project: Project, name: str | None) -> Package:
    """Return the package of this name, or else the one that the project's metadata names, or its only one."""
    roots = roots_of(project)
    files = [file for root in roots for pattern in ("*.py", "*/__init__.py") for file in root.glob(pattern)]
    present = {file.parent.name if file.stem == "__init__" else file.stem for file in files}
    present = {one for one in present if one.isidentifier() and not re.match(r"_|test_|\w+_test$", one)}
    present = {one for one in present if not _NOT_THE_PACKAGE.fullmatch(one)}
    for one in (
        [name] if name else [*_declared_names(project.rootdir), *(present if len(present) == 1 else ())]
    ):
        if package := locate(one, roots):
            return package
    if name:
        raise TraceevalError(
            f"{project.rootdir} has no package {name!r}, in src/, at its top or on pytest's `pythonpath`. "
            + suggest(name, present)
        )
    raise TraceevalError(f"Name the package, as in `traceeval check PACKAGE`. {suggest('', present)}")


def _declared_names(folder: Path) -> Iterator[str]:
    """Yield the import names that the project's metadata gives or suggests, the likeliest first."""
    names = []
    with suppress(OSError, ValueError, AttributeError, TypeError):
        table = tomllib.loads(read_text(folder / "pyproject.toml"))
        own, tools = table.get("project", {}), table.get("tool", {})
        wheel = tools.get("hatch", {}).get("build", {}).get("targets", {}).get("wheel", {})
        names += [*own.get("import-names", ()), *(Path(one).name for one in wheel.get("packages", ()))]
        names += [
            one.get("name") for one in (tools.get("flit", {}).get("module", {}), own, tools.get("poetry", {}))
        ]
    for file in ("setup.cfg", "setup.py"):
        with suppress(OSError, ValueError):
            names += _NAME.findall(read_text(folder / file))[:1]
    for name in filter(None, names):
        plain = re.sub(r"[-.]", "_", name).lower()
        yield from (name, plain, re.sub(r"^(python_|py_?)", "", plain), name.replace("-", "."))
