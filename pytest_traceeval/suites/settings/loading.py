"""Reading a `traceeval.toml`."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import fields, replace
from functools import partial
from os.path import normpath
from pathlib import Path
from typing import Any

from ...errors import TraceevalError, suggest
from ...runs.git.base import PREFIX, is_git
from ...runs.names import TESTS_FILE, TESTS_SUITE, check_run_name, check_suite_name
from ...subjects.python.importing import ImportPath
from ...values.cleaning.scrub import Rule, rule
from ...values.limits import DEEPEST, Limits, raise_recursion_limit
from ...values.parsing.formats import FORMATS
from ...values.reading import Unreadable, decode, parse_toml, read_text
from ..project import Project
from ..reading.case_fields import FIELDS
from ..suite import Kind, PytestSuite, Suite
from . import shapes
from .golden import parse_golden
from .kinds import load_kind
from .shapes import Misread, Parser, several, table, text, within
from .subject_tables import OPTIONS, default_subject, read_subjects
from .tables import (
    APPROVED,
    CODE,
    SUBJECT,
    Condition,
    Declaration,
    Explained,
    Exploration,
    Margin,
    Noise,
    Parse,
    Scope,
    is_live,
)


def read_suite(path: Path, project: Project, root: Path | None = None, source: bytes | None = None) -> Suite:
    """Read the suite's settings at `path`. `root` overrides its root, and `source` the file's content."""
    return _read(path, project, lambda data: _suite(data, path, project, root), source)


def read_tests_suite(project: Project) -> Suite:
    """Return the suite of the `traceeval` fixture's checks. Its settings file is optional."""
    path = project.rootdir / TESTS_FILE
    make = partial(_tests_suite, path=path, project=project)
    return _read(path, project, make) if path.exists() else make({})


def suite_with(suite: Suite, data: dict[str, Any]) -> Suite:
    """Return the suite with `data` as its settings. Raises TraceevalError if they are invalid."""
    make = _tests_suite if isinstance(suite, PytestSuite) else partial(_suite, root=None)
    try:
        return make(deepcopy(data), suite.path, suite.project)
    except Misread as error:
        raise TraceevalError(f"{suite.shown}: {error}") from None


def _tests_suite(data: dict[str, Any], path: Path, project: Project) -> Suite:
    session_options = {key: OPTIONS[key] for key in ("lend", "install", "vary")}
    given = table(
        data, _common_keys(project) | session_options | {"encode": shapes.reference, "syrupy": shapes.flag}
    )
    imports = ImportPath(project.rootdir, project.pythonpath)
    settings = {"encode": given.pop("encode", None)} | {key: given.pop(key, ()) for key in session_options}
    settings["syrupy"] = given.pop("syrupy", False)
    _move_explained(given, data)
    return PytestSuite(
        TESTS_SUITE,
        path,
        project,
        Kind(),
        project.rootdir,
        imports,
        settings,
        written=as_json(data),
        **given,
    )


def _read(
    path: Path, project: Project, make: Callable[[dict[str, Any]], Suite], given: bytes | None = None
) -> Suite:
    shown = project.show(path)
    try:
        source = read_text(path) if given is None else decode(given)
        data = parse_toml(source)
    except Unreadable as error:
        raise TraceevalError(error.at(shown)) from None
    try:
        suite = make(data)
    except Misread as error:
        place = f"{shown}{_line_of(error.keys, source)}"
        if error.cause.startswith("unknown key") and error.keys[1:] and error.keys[-1] in _SUITE_KEYS:
            hint = "it is a key of the suite, so move it above the first [table]"
            raise TraceevalError(f"{place}: {'.'.join(error.keys)}: unknown key here; {hint}") from None
        raise TraceevalError(f"{place}: {error}") from None
    raise_recursion_limit(suite.limits.nesting)
    return suite


def as_json(data: dict[str, Any]) -> dict[str, Any]:
    """Return TOML's values as JSON's. Dates, and numbers that are not finite, become text."""
    return dict(json.loads(json.dumps(data, default=str), parse_constant=str))


def parse_scope(value: Any) -> Scope:
    """Return the scope that a `[scope]` table describes. Raises ValueError for a bad one."""
    parsers: dict[str, Parser] = {
        "against": parse_against,
        "cases": several(text),
        "tags": several(text),
        "when": several(text),
        "inputs": several(shapes.pattern),
        "edits": several(_edit),
        "paths": several(shapes.path),
        "new_fields": several(shapes.inner_path),
        "explained": several(_explained),
    }
    return Scope(**table(value, parsers))


def _edit(value: Any) -> str:
    from ...values.diff.replacing import Replacement

    return str(Replacement.parse(text(value)))


def parse_against(value: Any) -> str:
    """Check and return the name of a baseline: a stored run, a git ref, or a version to call."""
    if text(value) == PREFIX:
        raise ValueError('needs a ref, as in "git:origin/main"')
    if value in (CODE, SUBJECT):
        raise ValueError('needs a ref or a name, as in "code:main" or "subject:old"')
    if is_live(value):
        return str(value)
    if "/" in value and not is_git(value):
        raise ValueError(f"{value!r} cannot name a frozen run. For a git ref, write {PREFIX}{value}")
    return str(value) if is_git(value) else _stored_run(value)


def _stored_run(name: str) -> str:
    return APPROVED if name == APPROVED else check_run_name(name)


def parse_preserve(value: Any) -> dict[str, tuple[str, ...]]:
    """Parse `preserve`: for each run's name, the globs of the cases that must match that run."""
    return {
        within(run, _stored_run, run): within(run, several(text), globs)
        for run, globs in shapes.mapping(value).items()
    }


def _suite(data: dict[str, Any], path: Path, project: Project, root: Path | None) -> Suite:
    written = as_json(data)
    imports = ImportPath(path.parent, project.pythonpath)
    kind = within("kind", lambda name: load_kind(text(name), imports), data.pop("kind", "plain"))
    # A kind's subject key at the top level is short for a [subjects.NAME] table with that key.
    for sort in kind.subjects.keys() & data.keys():
        within("subjects", shapes.mapping, data.setdefault("subjects", {}))
        data["subjects"].setdefault(str(data[sort]), {sort: data.pop(sort)})
    kind_parsers: dict[str, Parser] = {
        "fields": partial(_fields, kind),
        "variants": several(partial(_variant, kind)),
    }
    parsers = _common_keys(project) | _CASE_FILE_KEYS | OPTIONS | kind_parsers
    if taken := sorted(parsers.keys() & kind.settings.keys()):
        raise Misread(("kind",), f"its setting {taken[0]!r} is one that every suite has")
    given = table(data, parsers | {key: shapes.foreign(parse) for key, parse in kind.settings.items()})
    settings = {key: given.pop(key) for key in kind.settings if key in given}
    defaults = {key: given.pop(key) for key in OPTIONS if key in given}
    if "pattern" in given and any(
        isinstance(t, dict) and "command" in t for t in given.get("subjects", {}).values()
    ):
        defaults.setdefault("io", "text")
    given["subjects"] = read_subjects(kind, given.get("subjects", {}), defaults)
    given["subject"] = default_subject(given.get("subject"), given["subjects"], kind)
    given["name"] = within("name", check_suite_name, given.get("name", path.parent.name))
    if given["name"].casefold() == TESTS_SUITE:
        raise Misread(
            ("name",),
            f"{TESTS_SUITE!r} is the suite of the `traceeval` fixture. Give this one another `name`.",
        )
    given["root"] = root or _joined(path.parent, given.get("root", "."))
    given.setdefault("snapshot", kind.snapshot)
    given["written"] = written
    if "golden" in given and (given["snapshot"] is False or kind.read_cases):
        raise Misread(("golden",), "needs case files whose outputs are compared, so not snapshot = false")
    if "between" in given and "pattern" not in given:
        raise Misread(("between",), "needs `pattern`")
    if "pattern" in given:
        if "files" not in given or given.keys() & {"golden", "fields"} or kind.read_cases:
            raise Misread(("pattern",), "needs `files`, and takes the place of `golden` and [fields]")
        if given["snapshot"] is False and "expected" in re.compile(given["pattern"]).groupindex:
            raise Misread(("snapshot",), "cannot be false, or the pattern's `expected` would go unchecked")
    if given.get("settle") and given.get("fields", {}).get("input") in ("$file", "$dir"):
        raise Misread(("settle",), 'cannot feed an output back as a path. Use input = "$text".')
    _move_explained(given, data)
    for keys in (("declaration", "candidate"), ("explore", "against_subject")):
        name = getattr(given.get(keys[0]), keys[1], None)
        is_commit = "explore" in keys and str(name).startswith(CODE)
        if name is not None and not is_commit and name not in (subjects := given.get("subjects", {})):
            raise Misread(keys, f"there is no [subjects.{name}]. {suggest(name, subjects)}")
    return Suite(path=path, project=project, kind=kind, imports=imports, settings=settings, **given)


def with_files_of(suite: Suite, data: dict[str, Any], folder: Path) -> Suite:
    """Return the suite with the case files and golden files that other settings, in `folder`, select.

    Raises ValueError where those cannot be read.
    """
    parsers = _CASE_FILE_KEYS | {"fields": partial(_fields, suite.kind)}
    given: dict[str, Any] = {
        key: within(key, parsers[key], data[key]) if key in data else None
        for key in ("files", "fields", "golden", "pattern", "between")
    }
    return replace(suite, root=_joined(folder, within("root", text, data.get("root", "."))), **given)


def _joined(folder: Path, relative: str) -> Path:
    """Join the paths and remove `..`, resolving links only where they would change the result."""
    plain, real = Path(normpath(folder / relative)), (folder / relative).resolve()
    return plain if plain.resolve() == real else real


def _move_explained(given: dict[str, Any], data: dict[str, Any]) -> None:
    """Move `explained` to the suite. A [scope] with only that key is dropped, as it would allow no change."""
    if "scope" in given:
        given["explained"] = given["scope"].explained
        if list(data["scope"]) == ["explained"]:
            del given["scope"]


def _fields(kind: Kind, value: Any) -> dict[str, str | tuple[str, ...]]:
    parsers: dict[str, Parser] = dict.fromkeys((*FIELDS, *kind.case_fields), text)
    parsers["input"] = lambda names: several(text)(names) if isinstance(names, list) else text(names)
    return table(value, parsers)


def _file_glob(value: Any) -> str:
    glob = text(value).replace("\\", "/")
    if glob.lstrip("!").startswith("/") or ".." in glob.split("/"):
        raise ValueError(f"{value!r} leads out of the root. Point `root` at the folder instead.")
    return glob


def parse_pattern(value: Any) -> str:
    """Check and return a suite's `pattern`."""
    if "input" not in re.compile(shapes.pattern(value)).groupindex:
        raise ValueError("needs a group named input, as in (?P<input>.+)")
    return str(value)


def _parse(value: Any) -> Parse:
    def format(name: Any) -> str:
        return (
            shapes.reference(name) if ":" in text(name) else shapes.one_of(*FORMATS, "module:function")(name)
        )

    given = table(value, {"path": shapes.path, "as": format}, required=("as",))
    return Parse(given.pop("as"), **given)


def _noise(value: Any) -> Noise:
    def margin(one: Any) -> Margin:
        given = table(one, {"path": shapes.path, "absolute": shapes.distance, "relative": shapes.distance})
        if given.keys() <= {"path"}:
            raise ValueError("each table needs `absolute` or `relative`")
        return Margin(**given)

    return several(margin)(value) if isinstance(value, list | dict) else shapes.distance(value)


def _variant(kind: Kind, value: Any) -> str:
    if text(value) not in kind.variants:
        raise ValueError(f"the kind has no variant {value!r}. {suggest(value, kind.variants)}")
    return str(value)


def _explained(value: Any) -> Explained:
    keys = ("case", "output", "cause")
    return Explained(**table(value, dict.fromkeys(keys, text), required=keys))


def _declaration(value: Any) -> Declaration:
    def condition(one: Any) -> Condition:
        return Condition(**table(one, {"name": text, "cases": several(text)}, required=("name", "cases")))

    parsers: dict[str, Parser] = {"candidate": text, "policy": text, "conditions": several(condition)}
    return Declaration(**table(value, parsers | {"comparisons": shapes.positive_integer}))


def _exploration(value: Any) -> Exploration:
    parsers: dict[str, Parser] = {
        "seed": shapes.integer,
        "examples": shapes.positive_integer,
        "seconds": shapes.seconds,
        "against_subject": text,
    }
    return Exploration(**table(value, parsers))


def _scrub(rootdir: Path, value: Any) -> Rule:
    given = table(value, {"path": shapes.path, "match": text, "numbered": shapes.flag}, required=("match",))
    return within("match", lambda match: rule(match, rootdir=rootdir, **given), given.pop("match"))


def _common_keys(project: Project) -> dict[str, Parser]:
    return _COMMON_KEYS | {"scrub": several(partial(_scrub, project.rootdir))}


def _limits(value: Any) -> Limits:
    limits = Limits(**table(value, {limit.name: shapes.positive_integer for limit in fields(Limits)}))
    if limits.nesting > DEEPEST:
        raise Misread(("nesting",), f"can be at most {DEEPEST}")
    return limits


_COMMON_KEYS: dict[str, Parser] = {
    "repeat": shapes.positive_integer,
    "ignore": several(shapes.inner_path),
    "unordered": several(shapes.path),
    "parse": several(_parse),
    "noise": _noise,
    "errors": shapes.one_of("fail", "snapshot"),
    "store": shapes.one_of("json", "text"),
    "preserve": parse_preserve,
    "scope": parse_scope,
    "limits": _limits,
}
_CASE_FILE_KEYS: dict[str, Parser] = {
    "kind": text,
    "name": text,
    "root": text,
    "files": several(_file_glob),
    "golden": lambda value: parse_golden(text(value)),
    "pattern": parse_pattern,
    "between": shapes.pattern,
    "subject": text,
    "subjects": shapes.mapping,
    "timeout": shapes.seconds,
    "tolerance": _noise,
    "snapshot": shapes.flag,
    "settle": shapes.settle,
    "order_check": shapes.flag,
    "declaration": _declaration,
    "strategy": shapes.reference,
    "schema": lambda value: value if isinstance(value, dict) else text(value),
    "explore": _exploration,
}
_SUITE_KEYS = {"scrub", *_COMMON_KEYS, *_CASE_FILE_KEYS}


def _line_of(keys: tuple[str, ...], source: str) -> str:
    """Return the key's line, such as ":12". tomllib keeps no positions, so this searches the text."""
    offset = None
    for key in keys:
        pattern = re.compile(
            rf"""^(?:[^#\n]*?[\s\[.{{,])??["']?({re.escape(key)})["']?\s*[=.\]]""", re.MULTILINE
        )
        if match := pattern.search(source, source.rfind("\n", 0, offset or 0) + 1):
            offset = match.start(1)
    return "" if offset is None else f":{source.count(chr(10), 0, offset) + 1}"
