"""Which cases the change in hand may alter."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..checks.leakage import Bound
from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..suites.globs import matches
from ..suites.settings import parse_scope
from ..suites.shapes import Misread
from ..suites.suite import Scope, Suite
from ..values.canonical import Json, compact
from ..values.reading import parse
from .options import Options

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


def scope_in_force(suite: Suite, options: Options) -> Scope | None:
    """--traceeval-scope replaces the suite's table. --traceeval-against alone replaces only its run."""
    if not options.scope and options.against is None:
        return suite.scope
    flags = scope_of_flags(options)
    if suite.scope is None:
        return flags
    if options.scope:
        return replace(flags, explained=suite.scope.explained)
    return replace(suite.scope, against=flags.against)


class Membership:
    def __init__(self, suite: Suite, scope: Scope) -> None:
        self.scope = scope
        self._suite = suite
        self._tests: dict[str, Callable[[Json], object]] = {}
        self.unknown: dict[str, str] = {}
        """The tests of `when` that this suite does not have, each with why."""
        for name in scope.when:
            self._load(name)
        self._place = "--traceeval-scope" if scope.from_flags else f"[scope] in {suite.shown}"

    def covers(self, key: str, tags: Iterable[str], inputs: Sequence[Json]) -> bool:
        """`inputs` are all that it has had, or none if one is unknown: no new input brings a case in."""
        scope = self.scope
        if not (scope.cases or scope.tags or scope.when):
            return bool(scope.paths)
        if matches(self._suite.name, key, scope.cases) or not set(scope.tags).isdisjoint(tags):
            return True
        return bool(inputs) and any(all(self._holds(name, one) for one in inputs) for name in self._tests)

    def bound(self, run: str, key: str, covered: bool, old_key: str | None = None) -> Bound | None:
        """None for a case that may change in any way."""
        scope = self.scope
        if covered and not scope.paths:
            return None
        if covered:
            why = f"in scope only at {', '.join(scope.paths)}"
        else:
            chosen = [*scope.cases, *(f"tag:{tag}" for tag in scope.tags), *(f"when:{w}" for w in scope.when)]
            why = f"outside the scope ({', '.join(chosen) or 'which holds no case'})"
        if old_key not in (None, key):
            why = f"{why} under its old key {old_key}"
        explained = {
            one.output: one.cause for one in scope.explained if one.case in (key, f"{self._suite.name}/{key}")
        }
        return Bound(
            run, why, f"widen {self._place}", scope.paths if covered else (), scope.new_fields, explained
        )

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
                    return function(parse(compact(value)))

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
