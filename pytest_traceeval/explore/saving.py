"""Writing a find as an ordinary case."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import reduce
from operator import getitem
from pathlib import Path

from ..checks.leakage import Bound, forbidden
from ..errors import TraceevalError
from ..gate.cleaning import clean
from ..gate.gate import Gate
from ..suites.listing import FOUND
from ..values.canonical import Json, digest
from ..values.convert import to_json
from ..values.diff import diff
from .hunt import Find
from .places import replaced
from .probe import Probe, name_of
from .telling import json_lines
from .verdict import Verdict


def save(probe: Probe, finds: Sequence[Find]) -> Iterator[str]:
    """Writes each find, runs it as pytest would, and says what came of that."""
    suite = probe.suite
    paths = [_path(probe, find) for find in finds]
    for find, path in zip(finds, paths, strict=True):
        shown = suite.project.show(path)
        yield f"Saved {shown}" if _write(probe, find, path) else f"{shown} exists, and is left as it is."
    subject = name_of(probe.gate)
    flags = [] if subject == suite.subject else ["--traceeval-subject", subject]
    # A gate of its own, since a catalog lists the files once. There may be room for only one subject.
    probe.gate.close()
    with closing(Gate(suite, probe.gate.options)) as gate:
        for find, path in zip(finds, paths, strict=True):
            if doubt := _doubt(gate, find, path):
                yield f"Warning: {suite.project.show(path)} {doubt}."
    yield f"Next: {shlex.join(['pytest', suite.project.show(suite.folder / FOUND), *flags])}"


def _path(probe: Probe, find: Find) -> Path:
    name = re.sub(r"[^a-z0-9]+", "-", find.name.lower())[:60]
    mark = digest(find.verdict.specimen.text).removeprefix("sha256:")[:10]
    return probe.suite.folder / FOUND / f"{name}-{mark}.json"


def _write(probe: Probe, find: Find, path: Path) -> bool:
    text = "".join(f"{line}\n" for line in json_lines(_entry(probe, find)))
    try:
        path.parent.mkdir(exist_ok=True)
        if os.path.lexists(path):
            return False
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise TraceevalError(
            f"{probe.suite.project.show(path)} cannot be written: {error.strerror}"
        ) from None
    return True


def _entry(probe: Probe, find: Find) -> dict[str, Json]:
    specimen = find.verdict.specimen
    expectation = _expectation(probe, find.verdict)
    origin = f" from {specimen.origin.key}" if specimen.origin else ""
    description = f"{find.name} in {name_of(probe.gate)}, found by traceeval explore{origin}."
    if expectation and probe.other:
        description += f" The expectation is the answer of {name_of(probe.other)}."
    tags = {"tags": list(specimen.origin.tags)} if specimen.origin and specimen.origin.tags else {}
    return {"description": description, **tags, **specimen.terms, "input": specimen.input, **expectation}


def _expectation(probe: Probe, verdict: Verdict) -> dict[str, Json]:
    """Nothing where the scope lets the output change, since a right one need not be the other subject's."""
    suite, bound = probe.suite, verdict.bound
    if verdict.trial is None or verdict.reference is None or bound is None:
        return {}
    # As the subjects gave them, since `ignore` and `scrub` are applied to an expectation too.
    answer, reference = verdict.trial.calls.first, verdict.reference.calls.first
    if answer.status == reference.status == "error":
        sort = {"type": reference.classes[0].rpartition(".")[2]} if reference.classes else {}
        return {"error": {**sort, "match": rf"\A{re.escape(reference.message)}\Z"}}
    if reference.status != "output":
        return {"error": True}
    if answer.status != "output":
        return {"expected": reference.output}
    expected = _with_allowed_changes(reference.output, answer.output, bound, suite.limits.nesting)
    # `expected` takes 1.0 for 1, and has a tolerance. A leak has neither.
    gaps = [one.gap for one in diff(clean(suite, expected), clean(suite, answer.output))]
    exact = {"exact": True} if any(suite.noise <= gap <= suite.tolerance for gap in gaps) else {}
    return {"expected": expected, **exact}


def _with_allowed_changes(before: Json, after: Json, bound: Bound, levels: int) -> Json:
    """`before`, with what `paths` and `new_fields` allow taken from `after`, so that a fix makes it pass."""
    refused = {difference.path for difference in forbidden(before, after, bound)}
    allowed = [difference for difference in diff(before, after) if difference.path not in refused]
    if not refused:
        return after
    changed = [one for one in allowed if one.before_at is not None and one.after_at is not None]
    gone = sorted((one.before_at for one in allowed if one.after_at is None and one.before_at), reverse=True)
    come = sorted((one.after_at, one.after) for one in allowed if one.before_at is None and one.after_at)
    mixed = before
    try:
        for one in changed:
            mixed = replaced(mixed, one.before_at or (), one.after)
        mixed = to_json(mixed, levels)
        for *way, key in gone:
            del reduce(getitem, way, mixed)[key]
        for (*way, key), part in come:
            holder = reduce(getitem, way, mixed)
            if isinstance(holder, list):
                holder.insert(int(key), part)
            else:
                holder[key] = part
    except (AttributeError, LookupError, TypeError):
        # The leak itself has moved what the locations lead through.
        return before
    return before if forbidden(before, mixed, bound) else mixed


def _doubt(gate: Gate, find: Find, path: Path) -> str | None:
    if path not in gate.catalog.listing.keys:
        return f"is left out by `files` in {gate.suite.shown}, so pytest will not run it"
    results = [gate.run(case) for case in gate.catalog.in_file(path)]
    names = {finding.name for result in results for finding in result.findings if finding.fails}
    if not any(result.outcome == "failed" for result in results):
        return "does not fail as it stands"
    if names.isdisjoint({find.name, "expected-mismatch", "subject-error", "unsupported"}):
        return f"fails with {', '.join(sorted(names))}, and not with {find.name}"
    return None
