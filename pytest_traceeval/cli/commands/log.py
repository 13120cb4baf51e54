"""Show who approved what, when and why, the newest first."""

import argparse
from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import TraceevalError
from ...findings import Rejected
from ...report.terminal import inert
from ...runs.ledger import FOLDER, Ledger, describe_weakening
from ...suites.globs import matches
from ...values.text.one_line import count
from ..project import add_rootdir, find_project

_CHANGES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "key", nargs="?", metavar="KEY", help="only this case: a key or suite/key, or a glob of them"
    )
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    project = find_project(args.rootdir)
    found = []
    for store in sorted(folder.parent for folder in project.snapshots.glob(f"*/{FOLDER}")):
        try:
            entries = Ledger(store, project.show(store)).entries
        except Rejected as rejected:
            raise TraceevalError(rejected.finding.message) from None
        for entry in entries:
            changes = [*entry.get("changes", ()), *entry.get("weakened", ())]
            if args.key and args.key != store.name:
                changes = [change for change in changes if matches(store.name, change["case"], [args.key])]
                if not changes:
                    continue
            found.append((store.name, entry, changes))
    if args.key and not found:
        raise TraceevalError(f"No entry under {project.show(project.snapshots)} is about {args.key!r}.")
    if not found:
        print("Nothing has been approved yet.")
    for suite, entry, changes in sorted(found, key=lambda one: one[1]["when"], reverse=True):
        print(*map(inert, _lines(suite, entry, changes, None if args.key else _CHANGES)), "", sep="\n")
    return 0


def _lines(
    suite: str, entry: Mapping[str, Any], changes: list[dict[str, Any]], limit: int | None
) -> Iterator[str]:
    recorded = len(entry.get("changes", ())) + len(entry.get("weakened", ()))
    what = {
        "approve": f"approved {count(recorded, 'change')}",
        "retire": f"retired {entry.get('run') or 'the suite'}",
        "freeze": f"froze {entry.get('run')}" + (f" from {entry['subject']}" if entry.get("subject") else ""),
        "declare": f"declared the candidate {entry.get('candidate')}",
    }.get(entry["action"], entry["action"])
    yield f"{entry['when'][:19].replace('T', ' ')} UTC  {suite}  {what}"
    yield f"  by: {entry.get('author') or 'unknown to git'}" + (
        f", on {str(entry['commit'])[:12]}" if entry.get("commit") else ""
    )
    for label, key in (("why", "reason"), ("policy", "policy")):
        if entry.get(key):
            yield f"  {label}: {entry[key]}"
    if isinstance(scope := entry.get("scope"), dict):
        yield "  scope: " + "; ".join(f"{key} {_words(value)}" for key, value in scope.items())
    yield from (f"  {_change(change)}" for change in changes[:limit])
    if limit and len(changes) > limit:
        yield f"  {len(changes) - limit:,} more; give a suite's name or a KEY to see all"
    if entry.get("unchecked"):
        yield f"  unchecked: {count(len(entry['unchecked']), 'case')}"


def _change(change: Mapping[str, Any]) -> str:
    key = change["case"]
    if "hides" in change:
        return describe_weakening(change)
    before, after = (str(change[side]).removeprefix("sha256:")[:10] for side in ("before", "after"))
    if "merges" in change:
        return f"recorded {key}  {after if change['after'] else '(removed)'}"
    if change["after"] is None:
        return f"removed  {key}  {before}"
    if change["before"] is None:
        origin = f"  (moved from {change['moved_from']})" if "moved_from" in change else ""
        return f"new      {key}  {after}{origin}"
    same_input = change.get("input_before") == change.get("input_after")
    return f"changed  {key}  {before} -> {after}{'' if same_input else '  (new input)'}"


def _words(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    return ", ".join(
        f"{one.get('case')} ({one.get('cause')})" if isinstance(one, dict) else str(one) for one in value
    )
