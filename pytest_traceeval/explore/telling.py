"""An exploration in words."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..checks.determinism import ONE_CALL
from ..findings import Finding
from ..values.canonical import Json
from ..values.text import count
from .hunt import Find, Hunt, Tally
from .probe import Probe, name_of
from .search import Budget

_WIDTH = 100
_EXAMPLE = 200


def finding_of(find: Find) -> Finding:
    """The findings of its name, as one."""
    first, *rest = [finding for finding in find.verdict.findings if finding.name == find.name]
    more = (line for finding in rest for line in (finding.message, *finding.details))
    return replace(first, details=(*first.details, *more))


def input_lines(find: Find) -> Iterator[str]:
    specimen = find.verdict.specimen
    origin = f", from {specimen.origin.key}" if specimen.origin else ""
    yield f"Smallest input{origin}{'' if find.shrunk else ' (shrinking was cut short)'}:"
    yield from (f"  {line}" for line in json_lines(specimen.input))
    for name, value in specimen.terms.items():
        yield f"With {name}: {_json(value)}"


def json_lines(value: Json) -> Iterator[str]:
    """JSON in which whatever fits on a line stands on one."""
    waiting: list[str | tuple[str, str, Json, str]] = [("", "", value, "")]
    while waiting:
        if isinstance(entry := waiting.pop(), str):
            yield entry
            continue
        indent, label, part, comma = entry
        text = _json(part)
        if len(indent + label + text) <= _WIDTH or not part or not isinstance(part, dict | list):
            yield indent + label + text + comma
            continue
        yield indent + label + text[0]
        waiting.append(indent + text[-1] + comma)
        keys = [f"{_json(key)}: " for key in part] if isinstance(part, dict) else None
        for index, member in reversed(list(enumerate(part.values() if isinstance(part, dict) else part))):
            waiting.append(
                (f"{indent}  ", keys[index] if keys else "", member, "," * (index < len(part) - 1))
            )


def _json(value: Json) -> str:
    """What cannot be printed is escaped as JSON does it, so that the text can be pasted."""
    text = json.dumps(value, ensure_ascii=False)
    return (
        text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
    )


def summary(hunt: Hunt, source: str, seed: int) -> Iterator[str]:
    tally, probe = hunt.tally, hunt.probe
    found = count(len(hunt.finds), "find") if hunt.finds else "No find"
    yield f"{found} in {count(tally.tried, 'input')} from {source}, with seed {seed}."
    scoped = probe.gate.history.scope is not None
    outside = f", {tally.outside:,} of them outside the scope" if scoped else "; the suite has no scope"
    compared = f"; {tally.compared:,} compared with {name_of(probe.other)}" if probe.other else ""
    yield f"  {tally.usable:,} usable{outside}{compared}."
    yield from gap_lines(tally)


def gap_lines(tally: Tally) -> Iterator[str]:
    for cause, times in tally.gaps.most_common():
        example = tally.examples[cause].partition("\n")[0]
        yield f"  {times:,} {cause}. The first: {example[:_EXAMPLE]}{'...' * (len(example) > _EXAMPLE)}"


def cautions(hunt: Hunt) -> Iterator[str]:
    """What the search could not show."""
    probe, scope = hunt.probe, hunt.probe.gate.history.scope
    if probe.other is None:
        yield "leaks not looked for: no subject is named to compare with (--against-subject)"
    elif not hunt.tally.compared:
        yield "leaks not looked for: the scope let every usable input change"
    elif scope and (scope.cases or scope.tags) and not scope.when:
        yield "the scope has no `when`, so an input is in it only if it is a mutation of a case that is"
    if probe.gate.repeat == 1:
        yield ONE_CALL


def command(probe: Probe, budget: Budget, tried: int) -> str:
    """The command that tries the same inputs again."""
    suite = probe.suite
    words = ["traceeval", "explore", suite.project.show(suite.folder)]
    words += ["--subject", name_of(probe.gate)] if name_of(probe.gate) != suite.subject else []
    words += ["--against-subject", name_of(probe.other)] if probe.other else []
    return shlex.join([*words, "--seed", str(budget.seed), "--examples", str(tried)])
