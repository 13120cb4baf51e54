"""Reading a `traceeval.toml`."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import partial
from os.path import normpath
from pathlib import Path
from typing import Any

from ..errors import TraceevalError, suggest
from ..runs.base import PREFIX, is_git
from ..runs.names import check_run_name, check_suite_name
from ..subjects.importing import ImportPath
from ..subjects.spec import SubjectSpec
from ..values.reading import Unreadable, read_text
from . import shapes
from .entries import FIELDS
from .kind import Kind
from .kinds import load_kind
from .shapes import Misread, Parser, several, table, text, within
from .suite import APPROVED, Condition, Declaration, Explained, Exploration, Project, Scope, Suite

SUITE_FILE = "traceeval.toml"

_SORTS = ("python", "command", "server", "outputs")
_SUBJECT: dict[str, Parser] = {
    "python": shapes.reference,
    "command": shapes.argv,
    "server": shapes.argv,
    "outputs": text,
    "call": shapes.one_of("value", "kwargs"),
    "io": shapes.one_of("json", "text"),
    "start_timeout": shapes.seconds,
}
_ONLY_FOR = {"call": ("python",), "io": ("command",), "start_timeout": ("python",)}


def read_suite(path: Path, project: Project, root: Path | None = None) -> Suite:
    """The suite that `path` describes. `root` stands in for its own."""
    shown = project.show(path)
    try:
        source = read_text(path)
        data = tomllib.loads(source)
    except Unreadable as error:
        raise TraceevalError(error.at(shown)) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TraceevalError(f"{shown}: not valid TOML: {error}") from None
    try:
        return _suite(data, path, project, root)
    except Misread as error:
        raise TraceevalError(f"{shown}{_line_of(error.keys, source)}: {error}") from None


def as_json(data: dict[str, Any]) -> dict[str, Any]:
    """TOML's values as JSON's, with dates and numbers that are not finite as text."""
    return dict(json.loads(json.dumps(data, default=str), parse_constant=str))


def parse_scope(value: Any) -> Scope:
    parsers: dict[str, Parser] = {
        "against": parse_against,
        "cases": several(text),
        "tags": several(text),
        "when": several(text),
        "paths": several(shapes.path),
        "new_fields": several(shapes.inner_path),
        "explained": several(_explained),
    }
    return Scope(**table(value, parsers))


def parse_against(value: Any) -> str:
    if text(value) == PREFIX:
        raise ValueError('needs a ref, as in "git:origin/main"')
    return str(value) if is_git(value) else _stored_run(value)


def _stored_run(name: str) -> str:
    return APPROVED if name == APPROVED else check_run_name(name)


def parse_preserve(value: Any) -> dict[str, tuple[str, ...]]:
    return {
        within(run, _stored_run, run): within(run, several(text), globs)
        for run, globs in shapes.mapping(value).items()
    }


def _suite(data: dict[str, Any], path: Path, project: Project, root: Path | None) -> Suite:
    written = as_json(data)
    imports = ImportPath(path.parent, project.pythonpath)
    kind = within("kind", lambda name: load_kind(text(name), imports), data.pop("kind", "plain"))
    # A kind's own sort of subject may stand at the top, as the suite's one line.
    for sort in kind.subjects.keys() & data.keys():
        within("subjects", shapes.mapping, data.setdefault("subjects", {}))
        data["subjects"].setdefault(str(data[sort]), {sort: data.pop(sort)})
    parsers: dict[str, Parser] = {
        "kind": text,
        "name": text,
        "root": text,
        "files": several(_file_glob),
        "fields": partial(_fields, kind),
        "subject": text,
        "subjects": partial(_subjects, kind),
        "repeat": shapes.positive_integer,
        "timeout": shapes.seconds,
        "ignore": several(shapes.inner_path),
        "tolerance": shapes.distance,
        "noise": shapes.distance,
        "preserve": parse_preserve,
        "scope": parse_scope,
        "snapshot": shapes.flag,
        "settle": shapes.settle,
        "variants": several(partial(_variant, kind)),
        "order_check": shapes.flag,
        "declaration": _declaration,
        "strategy": shapes.reference,
        "schema": lambda value: value if isinstance(value, dict) else text(value),
        "explore": _exploration,
    }
    if taken := sorted(parsers.keys() & kind.settings.keys()):
        raise Misread(("kind",), f"its setting {taken[0]!r} is one that every suite has")
    given = table(data, parsers | dict(kind.settings))
    settings = {key: given.pop(key) for key in kind.settings if key in given}
    given["name"] = within("name", check_suite_name, given.get("name", path.parent.name))
    given["root"] = root or _joined(path.parent, given.get("root", "."))
    given["subject"] = _default_subject(given.get("subject"), given.get("subjects", {}), kind)
    given.setdefault("snapshot", kind.snapshot)
    given["written"] = written
    for keys in (("declaration", "candidate"), ("explore", "against_subject")):
        name = getattr(given.get(keys[0]), keys[1], None)
        if name is not None and name not in (subjects := given.get("subjects", {})):
            raise Misread(keys, f"there is no [subjects.{name}]. {suggest(name, subjects)}")
    return Suite(path=path, project=project, kind=kind, imports=imports, settings=settings, **given)


def _joined(folder: Path, relative: str) -> Path:
    """Without `..` in it, unless that would name another place because the folder is a link."""
    plain, real = Path(normpath(folder / relative)), (folder / relative).resolve()
    return plain if plain.resolve() == real else real


def _default_subject(name: str | None, subjects: Mapping[str, SubjectSpec], kind: Kind) -> str | None:
    if kind.output and subjects:
        raise Misread(("subjects",), "a suite of this kind has no subject")
    if not kind.output and not subjects:
        raise Misread(
            ("subjects",), 'none is given. Add [subjects.candidate] with python = "module:function".'
        )
    if name is None and len(subjects) > 1:
        raise Misread(("subject",), f"must name the default among {', '.join(subjects)}")
    if name is not None and name not in subjects:
        raise Misread(("subject",), f"there is no [subjects.{name}]. {suggest(name, subjects)}")
    return name or next(iter(subjects), None)


def _subjects(kind: Kind, value: Any) -> dict[str, SubjectSpec]:
    return {
        name: within(name, partial(_subject, kind, name), one) for name, one in shapes.mapping(value).items()
    }


def _subject(kind: Kind, name: str, value: Any) -> SubjectSpec:
    sorts = [sort for sort in (*_SORTS, *kind.subjects) if sort in shapes.mapping(value)]
    if len(sorts) == 1 and sorts[0] in kind.subjects:
        value = dict(kind.subjects[sorts[0]](value))
        sorts = [sort for sort in _SORTS if sort in value]
    given = table(value, _SUBJECT | dict.fromkeys(kind.subjects, text))
    if len(sorts) != 1:
        raise ValueError(f"needs exactly one of {', '.join((*_SORTS, *kind.subjects))}")
    for key in given.keys() & _ONLY_FOR.keys():
        if sorts[0] not in _ONLY_FOR[key]:
            raise Misread((key,), f"applies only to a {' or '.join(_ONLY_FOR[key])} subject")
    if "{key}" not in given.get("outputs", "{key}"):
        raise Misread(("outputs",), 'must hold {key}, as "out/{key}.json" does')
    return SubjectSpec(name, **given)


def _fields(kind: Kind, value: Any) -> dict[str, str | tuple[str, ...]]:
    parsers: dict[str, Parser] = dict.fromkeys((*FIELDS, *kind.case_fields), text)
    parsers["input"] = lambda names: several(text)(names) if isinstance(names, list) else text(names)
    return table(value, parsers)


def _file_glob(value: Any) -> str:
    glob = text(value).replace("\\", "/")
    if glob.lstrip("!").startswith("/") or ".." in glob.split("/"):
        raise ValueError(f"{value!r} leads out of the root. Point `root` at the folder instead.")
    return glob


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

    return Declaration(**table(value, {"candidate": text, "policy": text, "conditions": several(condition)}))


def _exploration(value: Any) -> Exploration:
    parsers: dict[str, Parser] = {
        "seed": shapes.integer,
        "examples": shapes.positive_integer,
        "seconds": shapes.seconds,
        "against_subject": text,
    }
    return Exploration(**table(value, parsers))


def _line_of(keys: tuple[str, ...], source: str) -> str:
    """ ":12" for the line that sets the key. tomllib keeps no positions, so this searches the text."""
    offset = None
    for key in keys:
        pattern = re.compile(
            rf"""^(?:[^#\n]*?[\s\[.{{,])??["']?({re.escape(key)})["']?\s*[=.\]]""", re.MULTILINE
        )
        if match := pattern.search(source, source.rfind("\n", 0, offset or 0) + 1):
            offset = match.start(1)
    return "" if offset is None else f":{source.count(chr(10), 0, offset) + 1}"
