"""A project's existing input files and golden files, as the settings of a new suite."""

import glob
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import TraceevalError
from ...subjects.process import disk
from ...suites.settings.golden import Template, parse_golden
from ...suites.settings.loading import parse_pattern


@dataclass(frozen=True)
class Inputs:
    """What `--files` and `--golden` select."""

    settings: dict[str, Any]
    """The suite's `root`, `files`, and `golden` or `pattern`."""
    matches: list[Path]
    notes: str = ""
    """A note on the golden files, to print for the user."""

    @property
    def are_folders(self) -> bool:
        """Whether each case is a folder."""
        return all(path.is_dir() for path in self.matches)

    @property
    def are_json(self) -> bool:
        """Whether each case is a file that holds a JSON or YAML value."""
        return all(path.suffix.lower() in (".json", ".jsonl", ".yaml", ".yml") for path in self.matches)


def find_inputs(folder: Path, globs: list[str], golden: str | None, pattern: str | None) -> Inputs:
    """Turn paths from the current folder into settings for the suite in `folder`."""
    wanted = [one for one in globs if not one.startswith("!")]
    if not wanted:
        raise TraceevalError("--files needs a glob that does not start with `!`")
    matches: list[Path] = []
    for one in wanted:
        if not (found := glob.glob(one, recursive=True)):
            raise TraceevalError(f"--files {one} matches nothing in {Path.cwd()}")
        matches += map(Path, found)
    root = os.path.commonpath([os.path.abspath(_fixed_folder(one.rstrip("/"), r"[*?[]")) for one in wanted])
    settings: dict[str, Any] = {
        "root": disk.relative(root, folder),
        "files": [_glob_from(root, one) for one in globs],
    }
    if golden is not None:
        if _fixed_folder(golden, "{"):
            start, brace, rest = golden.partition("{")
            above, name = os.path.split(start)
            golden = f"{disk.relative(above, root)}/{name}{brace}{rest}"
        try:
            settings["golden"] = parse_golden(golden)
        except ValueError as error:
            raise TraceevalError(f"--golden: {error}") from None
    if pattern is not None:
        try:
            settings["pattern"] = parse_pattern(pattern)
        except ValueError as error:
            raise TraceevalError(f"--pattern {error}") from None
    inputs = Inputs(settings, matches)
    return inputs if golden is None else replace(inputs, notes=_count_goldens(root, inputs))


def _count_goldens(root: str, inputs: Inputs) -> str:
    """Return a sentence that counts the golden files. A mistyped pattern would make every case look new."""
    template = Template(inputs.settings["golden"], inputs.are_folders)
    paths = [os.path.join(root, template.golden_of(disk.relative(one, root))) for one in inputs.matches]
    if found := sum(map(os.path.isfile, set(paths))):
        return f"Golden files found: {found}."
    return (
        f"No golden file exists yet, such as {disk.relative(min(paths))}. If they should, correct `golden`."
    )


def _fixed_folder(pattern: str, wildcard: str) -> str:
    return os.path.dirname(re.split(wildcard, pattern)[0])


def _glob_from(root: str, given: str) -> str:
    if given.startswith("!**"):
        return given
    sign = "!" if given.startswith("!") else ""
    return sign + disk.relative(given.removeprefix("!"), root)
