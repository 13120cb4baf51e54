"""The `[subjects.NAME]` tables of a suite's settings."""

from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from ...errors import suggest
from ...subjects.spec import SubjectSpec
from ...subjects.surroundings import VARIATIONS
from ..suite import Kind
from . import shapes
from .shapes import Misread, Parser, table, text, within


def _env(value: Any) -> dict[str, str]:
    for name, setting in shapes.mapping(value).items():
        if name == "PYTHONHASHSEED":
            raise Misread((name,), "is set by the determinism check. To use one process, set processes = 1.")
        if not name or "=" in name or type(setting) not in (str, int) or "\0" in f"{name}{setting}":
            raise Misread((name,), "must be the name of a variable, set to text")
    return {name: str(setting) for name, setting in value.items()}


def _vary(value: Any) -> tuple[str, ...]:
    if isinstance(value, bool):
        return tuple(VARIATIONS) if value else ()
    return shapes.several(shapes.one_of(*VARIATIONS))(value)


def _lent_path(value: Any) -> str:
    path = PurePosixPath(text(value))
    if path.is_absolute() or not path.parts or ".." in path.parts:
        raise ValueError(f'{value!r} must be a path from the top of the repository, such as "data/big.bin"')
    return str(path)


_SORTS: dict[str, Parser] = {
    "python": shapes.reference,
    "command": shapes.argv,
    "server": shapes.argv,
    "outputs": text,
}
_CALLED = ("python", "command", "server")
# The other keys of a subject, each with its parser and the sorts of subject that accept it.
_OPTIONS: dict[str, tuple[Parser, tuple[str, ...]]] = {
    "call": (shapes.one_of("value", "kwargs"), ("python",)),
    "io": (shapes.one_of("json", "text", "cli"), ("command",)),
    "setup": (shapes.reference, ("python",)),
    "reset": (shapes.reference, ("python",)),
    "encode": (shapes.reference, ("python",)),
    "interpreter": (text, ("python",)),
    "vary": (_vary, (*_CALLED, "outputs")),
    "start_timeout": (shapes.seconds, ("python", "server")),
    "processes": (shapes.positive_integer, _CALLED),
    "in_a_row": (shapes.flag, ("python", "server")),
    "build": (shapes.argv, (*_CALLED, "outputs")),
    "install": (shapes.argv, _CALLED),
    "lend": (shapes.several(_lent_path), _CALLED),
    "env": (_env, (*_CALLED, "outputs")),
}
OPTIONS = {key: parse for key, (parse, _) in _OPTIONS.items()}
"""At the top of a suite's settings, these are defaults for each subject that takes them."""


def read_subjects(kind: Kind, value: Any, defaults: Mapping[str, Any]) -> dict[str, SubjectSpec]:
    """Return each subject by its name, with the suite's `defaults` for the keys that it leaves out."""
    tables = within("subjects", shapes.mapping, value)
    read = {
        name: within("subjects", partial(within, name, partial(_subject, kind)), one)
        for name, one in tables.items()
    }
    for key in sorted(defaults.keys() - {"vary"}):
        if not any(sort in given for given in read.values() for sort in _OPTIONS[key][1]):
            raise _misplaced(key)
    subjects = {}
    for name, given in read.items():
        inherited = {
            key: one for key, one in defaults.items() if not given.keys().isdisjoint(_OPTIONS[key][1])
        }
        env = {**defaults.get("env", {}), **given.get("env", {})}
        settings: dict[str, Any] = inherited | given | {"env": env}
        subjects[name] = SubjectSpec(name, **settings)
    return subjects


def default_subject(name: str | None, subjects: Mapping[str, SubjectSpec], kind: Kind) -> str | None:
    """Return the name of the subject that runs unless a flag names another. None if the kind needs none."""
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


def _subject(kind: Kind, value: Any) -> dict[str, Any]:
    sorts = [sort for sort in (*_SORTS, *kind.subjects) if sort in shapes.mapping(value)]
    if len(sorts) == 1 and sorts[0] in kind.subjects:
        ours = {key: one for key, one in value.items() if key in OPTIONS}
        value = (
            dict(kind.subjects[sorts[0]]({key: one for key, one in value.items() if key not in ours})) | ours
        )
        sorts = [sort for sort in _SORTS if sort in value]
    given = table(value, _SORTS | OPTIONS | dict.fromkeys(kind.subjects, text))
    if len(sorts) != 1:
        raise ValueError(f"needs exactly one of {', '.join((*_SORTS, *kind.subjects))}")
    for key in sorted(given.keys() & _OPTIONS.keys()):
        if sorts[0] not in _OPTIONS[key][1]:
            raise _misplaced(key)
    if "{key}" not in given.get("outputs", "{key}"):
        raise Misread(("outputs",), 'must hold {key}, as "out/{key}.json" does')
    return given


def _misplaced(key: str) -> Misread:
    return Misread((key,), f"applies only to a {' or '.join(_OPTIONS[key][1])} subject")
