"""Which cases the current change may alter."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import chdir, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ...checks.bound import AllowedEdits, Bound
from ...errors import TraceevalError, suggest
from ...findings import Finding, Rejected
from ...suites.case import Case
from ...suites.globs import matches
from ...suites.settings.loading import parse_scope
from ...suites.settings.shapes import Misread
from ...suites.settings.tables import Scope
from ...suites.suite import Suite
from ...values.canonical import Json, dumps
from ...values.wire import copied
from ..options import Options

Allowance: TypeAlias = tuple[Scope, ...]
"""The scopes that one case is in."""
ANYWHERE: Allowance = (Scope(),)
"""The allowance of every case where no scope is declared."""
_PREFIXES = {
    "tag": "tags",
    "when": "when",
    "input": "inputs",
    "edit": "edits",
    "path": "paths",
    "new": "new_fields",
}


def scope_of_flags(options: Options) -> Scope:
    """Read --traceeval-scope and --traceeval-against. Raises TraceevalError for a bad value."""
    given: dict[str, Json] = {"against": options.against} if options.against is not None else {}
    for value in options.scope:
        prefix, colon, rest = value.partition(":")
        key = _PREFIXES.get(prefix) if colon else None
        given.setdefault(key or "cases", []).append(rest if key else value)
    try:
        return replace(parse_scope(given), from_flags=True)
    except Misread as error:
        flag = "--traceeval-against" if error.keys == ("against",) else "--traceeval-scope"
        raise TraceevalError(f"{flag}: {error.cause}") from None


def as_flags(scope: Scope) -> list[str]:
    """Return the values of --traceeval-scope that would say the same as `scope`."""
    return [
        *scope.cases,
        *(f"{prefix}:{one}" for prefix, key in _PREFIXES.items() for one in getattr(scope, key)),
    ]


def scope_in_force(suite: Suite, options: Options) -> Scope | None:
    """Return the declared scope: --traceeval-scope's, or else the suite's with any --traceeval-against."""
    scope = suite.scope
    if options.scope or options.against is not None:
        flags = scope_of_flags(options)
        if options.scope or scope is None:
            scope = replace(flags, explained=suite.explained)
        else:
            scope = replace(scope, against=flags.against)
    # The settings may already name the run that this session freezes.
    return None if scope and scope.against == options.freeze else scope


def files_of(case: Case) -> list[Path] | None:
    """Return the files that are the case's input, or None if that is a value."""
    if case.on_disk is None:
        return None
    members = case.on_disk.members
    return [case.file] if members is None else [case.file / name for name in members]


def input_matches(pattern: str, value: Json, files: Sequence[Path] | None = None) -> bool:
    """Whether `input:PATTERN` is found in a string, or else in a value's JSON or in a string within it.

    Where the value is only the path of `files`, their text is searched instead.
    """
    if files is not None:
        return any(
            one.is_file() and re.search(pattern, one.read_text("utf-8-sig", "replace")) for one in files
        )
    waiting = [value] if isinstance(value, str) else [dumps(value, ensure_ascii=False), value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str) and re.search(pattern, part):
            return True
        if isinstance(part, dict | list):
            waiting.extend(part.values() if isinstance(part, dict) else part)
    return False


def _extent(scope: Scope) -> str:
    """Describe a scope's edits and paths, as in "at $.x", for the message "in scope only ..."."""
    edits = f"for {', '.join(f'edit:{one}' for one in scope.edits)}" if scope.edits else ""
    paths = f"at {', '.join(scope.paths)}" if scope.paths else ""
    return f"{edits} {paths}".strip()


class Membership:
    """Tells which cases are in scope: in one scope, or in any that a branch's approvals were made under."""

    def __init__(
        self, suite: Suite, scopes: Sequence[Scope], place: str, renames: Mapping[str, set[str]] | None = None
    ) -> None:
        """`place` tells the user where to widen the scope. `renames` are other keys that may match it."""
        self._renames = renames or {}
        self._suite = suite
        self._scopes = scopes
        self._place = place
        self._tests: dict[str, Callable[[Json], object]] = {}
        self.new_fields = tuple(path for scope in scopes for path in scope.new_fields)
        self.tests_inputs = any(scope.when or scope.inputs for scope in scopes)
        self.unknown: dict[str, str] = {}
        """For each test of `when` that cannot be loaded, the cause."""
        for name in {name for scope in scopes for name in scope.when}:
            self._load(name)

    def allowance(
        self, key: str, tags: Collection[str], inputs: Sequence[Json], files: Sequence[Path] | None = None
    ) -> Allowance:
        """Return the scopes that a case is in.

        `inputs` are its old and its new input, or empty if the old one is unknown. A selector must match
        both, so that editing an input cannot bring a case into scope.
        `files` are those that the input names.
        """
        keys = (key, *self._renames.get(key, ()))
        return tuple(
            s for s in self._scopes if any(self._covers(s, one, tags, inputs, files) for one in keys)
        )

    def bound(self, run: str, key: str, allowance: Allowance, old_key: str | None = None) -> Bound | None:
        """Return the limit that an allowance puts on a case. None for a case that may change in any way."""
        from ...values.diff.replacing import Replacement

        paths = tuple(path for scope in allowance if not scope.edits for path in scope.paths or ("$",))
        if "$" in paths:
            return None
        edits = tuple(
            AllowedEdits(scope.paths or ("$",), tuple(map(Replacement.parse, scope.edits)))
            for scope in allowance
            if scope.edits
        )
        if allowance:
            why = f"in scope only {' and '.join(dict.fromkeys(map(_extent, allowance)))}"
        else:
            selectors = (replace(scope, paths=(), new_fields=(), edits=()) for scope in self._scopes)
            chosen = [one for scope in selectors for one in as_flags(scope)]
            why = f"outside the scope ({', '.join(chosen) or 'which holds no case'})"
        if old_key not in (None, key):
            why = f"{why} under its old key {old_key}"
        names = (key, f"{self._suite.name}/{key}")
        explained = {
            one.output: one.cause for scope in self._scopes for one in scope.explained if one.case in names
        }
        return Bound(run, why, f"widen {self._place}", paths, self.new_fields, explained, edits)

    def _covers(
        self,
        scope: Scope,
        key: str,
        tags: Collection[str],
        inputs: Sequence[Json],
        files: Sequence[Path] | None,
    ) -> bool:
        if not (scope.cases or scope.tags or scope.when or scope.inputs):
            return bool(scope.paths or scope.edits)
        if matches(self._suite.name, key, scope.cases) or not set(scope.tags).isdisjoint(tags):
            return True
        if inputs and any(
            all(input_matches(pattern, one, files) for one in inputs) for pattern in scope.inputs
        ):
            return True
        usable = [name for name in scope.when if name in self._tests]
        return bool(inputs) and any(all(self._holds(name, one) for one in inputs) for name in usable)

    def _load(self, name: str) -> None:
        suite = self._suite
        if test := suite.kind.scope_tests.get(name):
            self._tests[name] = lambda value: test(suite, value)
        elif ":" not in name:
            self.unknown[name] = (
                'it is neither "module:function" nor a test of the kind. '
                f"{suggest(name, suite.kind.scope_tests)}"
            )
        else:
            try:
                function = suite.imports.load(name)
            except Exception as error:
                self.unknown[name] = f"{type(error).__name__}: {error}"
                return

            def call(value: Json) -> object:
                # An input that is a path is relative to the suite's folder.
                with (
                    suite.imports,
                    chdir(suite.folder) if suite.input_form in ("$file", "$dir") else nullcontext(),
                ):
                    # A copy, so that the test cannot change what the subject is sent.
                    return function(copied(value))

            self._tests[name] = call

    def _holds(self, name: str, value: Json) -> bool:
        try:
            return bool(self._tests[name](value))
        except Rejected:
            raise
        except Exception as error:
            message = f"The scope's test {name} cannot place this input: {type(error).__name__}: {error}"
            raise Rejected(
                Finding("invalid-case", message, remedy="Correct the test or the input.")
            ) from None
