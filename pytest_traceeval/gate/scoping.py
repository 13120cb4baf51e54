"""Which cases the change in hand may alter."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from ..checks.leakage import Bound
from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..suites.globs import matches
from ..suites.settings import parse_scope
from ..suites.shapes import Misread
from ..suites.suite import Scope, Suite
from ..values.canonical import Json, compact
from .options import Options

ANYWHERE = ("$",)
_PREFIXES = {"tag": "tags", "when": "when", "path": "paths", "new": "new_fields"}


def scope_of_flags(options: Options) -> Scope:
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
    """The values of --traceeval-scope that would say the same."""
    return [
        *scope.cases,
        *(f"{prefix}:{one}" for prefix, key in _PREFIXES.items() for one in getattr(scope, key)),
    ]


def scope_in_force(suite: Suite, options: Options) -> Scope | None:
    """--traceeval-scope replaces the suite's table. --traceeval-against alone replaces only its run."""
    if not options.scope and options.against is None:
        return suite.scope
    flags = scope_of_flags(options)
    if options.scope or suite.scope is None:
        return replace(flags, explained=suite.explained)
    return replace(suite.scope, against=flags.against)


class Membership:
    """The union of scopes: one, or each that a branch's approvals were made under."""

    def __init__(self, suite: Suite, scopes: Sequence[Scope], place: str) -> None:
        self._suite = suite
        self._scopes = scopes
        self._place = place
        self._tests: dict[str, Callable[[Json], object]] = {}
        self.new_fields = tuple(path for scope in scopes for path in scope.new_fields)
        self.unknown: dict[str, str] = {}
        """The tests of `when` that this suite does not have, each with why."""
        for name in {name for scope in scopes for name in scope.when}:
            self._load(name)

    def allowance(self, key: str, tags: Collection[str], inputs: Sequence[Json]) -> tuple[str, ...]:
        """The paths that may change in a case: none if it is outside the scope.

        `inputs` are all that it has had, or none if one is unknown: no new input brings a case in.
        """
        covering = [scope for scope in self._scopes if self._covers(scope, key, tags, inputs)]
        paths = tuple(path for scope in covering for path in scope.paths or ANYWHERE)
        return ANYWHERE if ANYWHERE[0] in paths else paths

    def bound(
        self, run: str, key: str, allowance: tuple[str, ...], old_key: str | None = None
    ) -> Bound | None:
        """None for a case that may change in any way."""
        if allowance == ANYWHERE:
            return None
        if allowance:
            why = f"in scope only at {', '.join(allowance)}"
        else:
            chosen = [
                one for scope in self._scopes for one in as_flags(replace(scope, paths=(), new_fields=()))
            ]
            why = f"outside the scope ({', '.join(chosen) or 'which holds no case'})"
        if old_key not in (None, key):
            why = f"{why} under its old key {old_key}"
        names = (key, f"{self._suite.name}/{key}")
        explained = {
            one.output: one.cause for scope in self._scopes for one in scope.explained if one.case in names
        }
        return Bound(run, why, f"widen {self._place}", allowance, self.new_fields, explained)

    def _covers(self, scope: Scope, key: str, tags: Collection[str], inputs: Sequence[Json]) -> bool:
        if not (scope.cases or scope.tags or scope.when):
            return bool(scope.paths)
        if matches(self._suite.name, key, scope.cases) or not set(scope.tags).isdisjoint(tags):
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
                with suite.imports:
                    # A copy, so that the test cannot change what the subject is sent.
                    return function(json.loads(compact(value)))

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
