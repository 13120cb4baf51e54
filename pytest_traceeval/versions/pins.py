"""Reads pin and lock files, to tell which packages two versions pin differently."""

import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_PATCH = r"(?:^|/)patches/(@[^/+]+\+)?([^/+@]+)[+@]\d[^/]*\.patch$"
"""What patch-package applies to an installed package, such as `patches/@scope+name+1.0.0.patch`."""
NODE_PINS = re.compile(
    rf"(^|/)((package|package-lock|npm-shrinkwrap)\.json|(yarn|bun)\.lock|pnpm-lock\.yaml)$|{_PATCH}"
)
PINS = re.compile(
    rf"{NODE_PINS.pattern}|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$|\.lock$"
    r"|(^|/)(pyproject\.toml|pylock[^/]*\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|go\.(mod|sum))$"
)
_NAME = re.compile(r"""[\s"'/-]*(@?\w[\w.-]*(?:/[\w.-]+)?)""")
# Python reads these files of every installed package, so they do not show that one was used.
_NO_CODE = re.compile(r"\.pth,|\.dist-info/|^_+editable")
_QUOTED = re.compile(r"""["']([\w.-]+(?:\[[^]]*\])? *[=<>~!@][^"']*)["']""")


def read_pins(data: bytes) -> dict[str, set[str]]:
    """Return what a pin file says of each package, by the package's plain name."""
    text = data.decode("utf-8-sig", "replace")
    said = _in_lines(text)
    for parse in (tomllib.loads, json.loads):
        with suppress(ValueError):
            said = _in_value("", parse(text))
    pins = defaultdict(set)
    for package, pin in said:
        pins[plain_name(package)].add(pin)
    return dict(pins)


def changed_pins(then: Path, now: Path, names: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    """Return each package that the named files pin in `then`, and pin otherwise or not at all in `now`.

    Each comes with its pin file, and what the two versions say of it.
    """
    sides: list[dict[str, dict[str, set[str]]]] = [defaultdict(dict), defaultdict(dict)]
    for name in filter(PINS.search, names):
        for side, top in zip(sides, (then, now), strict=True):
            with suppress(OSError):
                for package, said in read_pins((top / name).read_bytes()).items():
                    side[package][name] = said
    found = {}
    for package, files in sides[0].items():
        old, new = (" ".join(sorted(set().union(*side[package].values()))) for side in sides)
        if old != new:
            found[package] = (min(files), old, new)
    return found


def patched_package(name: str) -> str | None:
    """Return the plain name of the npm package that a file of the project is a patch for."""
    found = re.search(_PATCH, name)
    return found and plain_name((found[1] or "").replace("+", "/") + found[2])


def plain_name(package: str) -> str:
    """Return a package's normalised name: in lower case, with `-` as the only separator."""
    return re.sub(r"[-_.]+", "-", package).lower()


def package_of(path: str) -> tuple[str, str] | None:
    """Return the plain name and the version of the installed npm or Python package that has this file."""
    if found := re.match(r".*/node_modules/((?:@[^/]+/)?[^/]+)", Path(path).as_posix()):
        return plain_name(found[1]), _node_version(found[0])
    return next((one[path] for above in Path(path).parents if path in (one := installed_in(above))), None)


@cache
def installed_in(site: Path) -> dict[str, tuple[str, str]]:
    """Return the files of the Python packages that are installed in a folder, each with its package."""
    files: dict[str, tuple[str, str]] = {}
    for record in site.glob("*.dist-info/RECORD"):
        name, _, version = record.parent.stem.rpartition("-")
        rows = record.read_text("utf-8", "replace").splitlines()
        own = (
            os.path.normpath(f"{site}/{row.partition(',')[0]}") for row in rows if not _NO_CODE.search(row)
        )
        files |= dict.fromkeys(own, (plain_name(name), version))
    return files


@cache
def _node_version(folder: str) -> str:
    with suppress(OSError, ValueError, LookupError):
        return str(json.loads(Path(folder, "package.json").read_bytes())["version"])
    return ""


def _in_lines(text: str) -> Iterator[tuple[str, str]]:
    """Yield (package, pin) from plain text. A line starts with its package, and owns the lines under it."""
    above: list[tuple[int, str]] = []
    for line in re.sub(r"(^|\s)#.*", "", text, flags=re.MULTILINE).splitlines():
        if named := _NAME.match(line):
            depth = len(line) - len(line.lstrip())
            above = [*(one for one in above if one[0] < depth), (depth, named[1])]
            yield from ((package, "".join(line.split())) for _, package in above)
            yield from (pin for one in _QUOTED.findall(line) for pin in _in_value("", one))


def _in_value(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield (package, pin) from parsed TOML or JSON."""
    if isinstance(value, dict):
        own = {part: one for part, one in value.items() if isinstance(one, str) or part in ("source", "vcs")}
        if "version" in own:
            yield str(key or value.get("name", "")), json.dumps(own, sort_keys=True)
        for part, one in value.items():
            yield from _in_value(part.rpartition("node_modules/")[2], one)
    elif isinstance(value, list):
        yield from (pin for one in value for pin in _in_value("", one))
    elif isinstance(value, str) and (named := _NAME.match(key or value)):
        yield named[1], "".join(value.split())
