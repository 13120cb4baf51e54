"""Findings and summaries for each task as a whole: how far it was checked, and how its answers spread."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from ..findings import Finding
from ..values.text.one_line import count, printable
from .contract import Contract
from .dataset.rows import RowPlace

Spreads = Mapping[str, Counter[str]]

_SHOWN_ANSWERS = 6


def spreads(places: Sequence[RowPlace]) -> Spreads:
    """Count how often each task has each answer."""
    answers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for place in places:
        if place.task is not None and place.answer is not None:
            answers[place.task][place.answer] += 1
    return dict(sorted(answers.items()))


def coverage(tasks: Spreads, contracts: Mapping[str, Contract], required: Sequence[str]) -> Iterator[Finding]:
    """Name the tasks that have no contract. That fails for those that `required` matches."""
    bare = [task for task in tasks if task not in contracts]
    lacking = [task for task in bare if any(fnmatchcase(task, glob) for glob in required)]
    if lacking:
        message = f"require_contracts covers {count(len(lacking), 'task')} with no contract:"
        remedy = "Write each a contract and list it in `contracts`, or narrow `require_contracts`."
        yield Finding("trace-integrity", message, tuple(map(printable, lacking)), remedy)
    if rest := [task for task in bare if task not in lacking]:
        message = f"Checked for integrity only, for want of a contract ({count(len(rest), 'task')}):"
        yield Finding("trace-integrity", message, tuple(map(printable, rest)), fails=False)
    for glob in required:
        # A misspelt glob would otherwise require nothing, and pass.
        if not any(fnmatchcase(task, glob) for task in tasks):
            message = f"The glob {glob!r} in require_contracts matches no task of the dataset."
            yield Finding("trace-integrity", message, remedy="Correct it, or remove it.")


def unchecked_prompts(tasks: Spreads, contracts: Mapping[str, Contract]) -> Iterator[Finding]:
    """Note the prompt bundles that go unchecked in a suite with no `prompts` folder."""
    if bundles := sorted({contracts[task].prompt_bundle or "" for task in tasks if task in contracts} - {""}):
        message = "The suite sets no `prompts` folder, so no prompt was held to the text of these bundles:"
        yield Finding("trace-prompt", message, tuple(bundles), fails=False)


def answer_share(tasks: Spreads, limit: float) -> Iterator[Finding]:
    """Name the tasks whose commonest answer has a share over `limit`."""
    over: list[str] = []
    few: list[str] = []
    for task, answers in tasks.items():
        (answer, times), total = answers.most_common(1)[0], answers.total()
        if times / total > limit:
            line = f"{printable(task)}: {answer} in {times:,} of {total:,} ({times / total:.0%})"
            # With very few instances, even answers that all differ are over the limit.
            (few if 1 / total > limit else over).append(line)
    if over:
        message = f"One answer makes up more than max_answer_share ({limit:g}) of a task:"
        yield Finding(
            "trace-answer", message, tuple(over), "Balance the generator's sampling, or raise the limit."
        )
    if few:
        message = f"These tasks have too few instances to be held to max_answer_share ({limit:g}):"
        yield Finding("trace-answer", message, tuple(few), fails=False)


def describe(tasks: Spreads, contracts: Mapping[str, Contract]) -> Iterator[str]:
    """Yield a line of summary for each task."""
    for task, answers in tasks.items():
        ranked = sorted(answers.items(), key=lambda pair: (-pair[1], pair[0]))
        parts = [f"{answer[:30]} {times / answers.total():.0%}" for answer, times in ranked[:_SHOWN_ANSWERS]]
        if len(ranked) > _SHOWN_ANSWERS:
            parts.append(f"{len(ranked) - _SHOWN_ANSWERS:,} more")
        depth = "held to its contract" if task in contracts else "checked for integrity only"
        yield f"{printable(task)}: {count(answers.total(), 'instance')}, {depth}; answers {', '.join(parts)}"
