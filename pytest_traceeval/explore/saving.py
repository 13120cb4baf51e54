"""Writing a find as an ordinary case."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import reduce
from operator import getitem
from pathlib import Path

from ..checks.bound import Bound
from ..checks.leakage import forbidden
from ..checks.noise import margins
from ..gate.cleaning import clean
from ..gate.judge.runner import Runner
from ..gate.state import OpenSuite
from ..suites.reading.catalog import Catalog
from ..suites.reading.listing import FOUND
from ..values.canonical import Json
from ..values.convert import to_json
from ..values.diff.differences import diff
from ..values.text.one_line import command_line
from .case_files import found_file, json_text, write_new
from .inputs.places import replaced
from .search.examination import Examination
from .search.examiner import Examiner, name_of
from .search.state import Find


def save(examiner: Examiner, finds: Sequence[Find]) -> Iterator[str]:
    """Write each find as a case, run it as pytest would, and yield messages on the results."""
    suite = examiner.suite
    paths = [_path(examiner, find) for find in finds]
    for find, path in zip(finds, paths, strict=True):
        shown = suite.project.show(path)
        is_new = write_new(path, json_text(_record(examiner, find)), shown)
        yield f"Saved {shown}" if is_new else f"{shown} exists, and is left as it is."
    subject = name_of(examiner.runner)
    flags = [] if subject == suite.subject else ["--traceeval-subject", subject]
    # The suite is opened again to list the new files. Its subject may not allow two instances.
    examiner.runner.close()
    catalog = Catalog(suite)
    with closing(Runner(OpenSuite(suite, examiner.runner.opened.options, catalog))) as runner:
        for find, path in zip(finds, paths, strict=True):
            if doubt := _doubt(runner, catalog, find, path):
                yield f"Warning: {suite.project.show(path)} {doubt}."
    yield f"Next: {command_line(['pytest', suite.project.show(suite.folder / FOUND), *flags])}"


def _path(examiner: Examiner, find: Find) -> Path:
    name = re.sub(r"[^a-z0-9]+", "-", find.name.lower())[:60]
    return examiner.suite.folder / found_file(name, find.examined.candidate.text)


def _record(examiner: Examiner, find: Find) -> dict[str, Json]:
    candidate = find.examined.candidate
    expectation = _expectation(examiner, find.examined)
    origin = f" from {candidate.origin.key}" if candidate.origin else ""
    description = f"{find.name} in {name_of(examiner.runner)}, found by traceeval explore{origin}."
    if expectation and examiner.other:
        description += f" The expectation is the answer of {examiner.other.name}."
    tags = {"tags": list(candidate.origin.tags)} if candidate.origin and candidate.origin.tags else {}
    return {"description": description, **tags, **candidate.fields, "input": candidate.input, **expectation}


def _expectation(examiner: Examiner, examined: Examination) -> dict[str, Json]:
    """Return the fields that expect the other subject's answer.

    None are given if the scope allows a change.
    """
    suite, bound = examiner.suite, examined.bound
    if examined.called is None or examined.reference is None or bound is None:
        return {}
    # The raw answers, since `ignore` and `scrub` are applied to an expectation too.
    answer, reference = examined.called.calls.first, examined.reference.calls.first
    if answer.status == reference.status == "error":
        sort = {"type": reference.classes[0].rpartition(".")[2]} if reference.classes else {}
        return {"error": {**sort, "match": rf"\A{re.escape(reference.message)}\Z"}}
    if reference.status != "output":
        return {"error": True}
    if answer.status != "output":
        return {"expected": reference.output}
    expected = _with_allowed_changes(reference.output, answer.output, bound, suite.limits.nesting)
    # `expected` accepts 1.0 for 1 and has a tolerance, so it could miss the leak without `exact`.
    output = clean(suite, answer.output)
    noise, tolerance = margins(suite.noise, output), margins(suite.tolerance, output)
    is_missed = any(noise(one) <= one.gap <= tolerance(one) for one in diff(clean(suite, expected), output))
    exact = {"exact": True} if is_missed else {}
    return {"expected": expected, **exact}


def _with_allowed_changes(before: Json, after: Json, bound: Bound, levels: int) -> Json:
    """Return `before` with the changes that the scope allows, so that a fix makes the case pass."""
    leaks = forbidden(before, after, bound)
    refused = {difference.path for difference in leaks}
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
        # A text that leaks may hold an allowed edit too, which is then made in its `before`.
        for one in leaks:
            if bound.edits and one.change == "changed":
                mixed = replaced(mixed, one.before_at or (), one.before)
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
        # The leak has changed the structure, so the locations no longer apply.
        return before
    return before if forbidden(before, mixed, bound) else mixed


def _doubt(runner: Runner, catalog: Catalog, find: Find, path: Path) -> str | None:
    """Run a saved case. Return a warning if it does not fail as the find did."""
    if path not in catalog.listing.keys:
        return f"is left out by `files` in {runner.opened.suite.shown}, so pytest will not run it"
    results = [runner.run(case) for case in catalog.in_file(path)]
    names = {finding.name for result in results for finding in result.findings if finding.fails}
    if not any(result.outcome == "failed" for result in results):
        return "does not fail as it stands"
    if names.isdisjoint({find.name, "expected-mismatch", "subject-error", "unsupported"}):
        return f"fails with {', '.join(sorted(names))}, and not with {find.name}"
    return None
