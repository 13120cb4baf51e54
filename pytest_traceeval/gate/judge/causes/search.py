"""Finds what an unstable answer depends on, by changing one thing at a time in fresh processes."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from ....checks.determinism import CHANCE, COUNTER, HASH_ORDER, STATE, agree
from ....subjects.answer import Answer
from ....subjects.surroundings import VARIATIONS, Surroundings
from ....values.canonical import canonical
from ....values.diff.differences import diff
from ....values.paths import Location

Answers = Sequence[Answer]
"""What one process answered, call by call."""

USUAL = Surroundings(1)
# A subject that answers at random is blamed on another cause only if this many calls happen to agree.
USUAL_CALLS = 8
_CONFIRMATIONS = 3
CLOCK_TICK = 1.1
"""Seconds to wait, so that a clock which shows whole seconds has changed."""
_WORDS = re.compile(r"([\s,;|]+)")
_TOKENS = re.compile(r"[\w.-]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Unrepeatable(Exception):
    """Raised by a call that says nothing about the cause, such as one that timed out."""


def find_causes(
    seen: Sequence[tuple[Surroundings, Answers]], call: Callable[[Surroundings], Answers]
) -> list[str]:
    """Return the names of what the answers depend on: variations, HASH_ORDER, STATE and CHANCE.

    `seen` has each process's surroundings and answers, and `call` starts a new process. The list is empty
    if new processes never disagree.
    """
    first, started = seen[0][1][0], time.monotonic()
    tried = _FreshProcesses(call)
    tried.repeat(USUAL, 2)
    varying = {
        place for _, answers in seen for answer in answers for place in _differing_places(first, answer)
    }
    if not tried.beyond_chance(varying):
        return [CHANCE]

    # Keep one process for each answer that differs from the first.
    odd: list[tuple[Surroundings, Answer]] = []
    for surroundings, (answer, *_) in seen:
        if not agree(first, answer) and not any(agree(answer, other) for _, other in odd):
            odd.append((surroundings, answer))
    suspects: dict[str, tuple[Surroundings, Surroundings]] = {}
    for surroundings, _ in odd:
        for name, alone, _ in _single_changes(surroundings):
            if name not in suspects and tried.differ(USUAL, alone):
                suspects[name] = USUAL, alone
    if odd and not suspects and tried.differ(USUAL, whole := odd[0][0]):
        # Things that matter only together: leaving any one of them out changes the answer back.
        suspects = {
            name: (rest, whole) for name, _, rest in _single_changes(whole) if tried.differ(rest, whole)
        }

    for pair in suspects.values():
        for surroundings in pair:
            tried.repeat(surroundings, _CONFIRMATIONS)
    if not suspects and not tried.chance and not tried.keeps_state():
        time.sleep(max(started + CLOCK_TICK - time.monotonic(), 0))
    # End with unvaried calls, so that a clock which ticked meanwhile is not blamed on a variation.
    tried.repeat(USUAL, USUAL_CALLS)
    found = [name for name, pair in suspects.items() if tried.differ(*pair)]
    return found + [STATE] * tried.keeps_state() + [CHANCE] * bool(tried.chance)


def counter_or_chance(call: Callable[[], Answer], pause: Callable[[], object]) -> list[str]:
    """Return why new processes disagree though nothing was varied: COUNTER, CHANCE or both.

    A counter grows by the same step with each call, even across a `pause` in which time passes and
    another process starts. A clock, a process id or a random number does not.
    """
    outputs: list[list[str]] = []
    for number in range(1, USUAL_CALLS + 1):
        if number == USUAL_CALLS:
            pause()
        outputs.append(_TOKENS.findall(canonical(call().output).replace("\\n", " ")))
        if len(set(map(len, outputs))) > 1:
            steady = [_is_steady([str(len(words)) for words in outputs])]
        else:
            steady = [_is_steady(words) for words in zip(*outputs, strict=True) if len(set(words)) > 1]
        if number > 1 and not any(steady):
            return [CHANCE]
    return [COUNTER] if all(steady) else [COUNTER, CHANCE]


def _is_steady(words: Sequence[str]) -> bool:
    """Whether the words change by a constant step: in their last numbers, or else in their lengths."""
    numbers = [Decimal(found[-1]) if (found := _NUMBER.findall(word)) else len(word) for word in words]
    return len({later - earlier for earlier, later in pairwise(numbers)}) == 1 and numbers[0] != numbers[1]


class _FreshProcesses:
    """The answers of the fresh processes so far, by their surroundings."""

    def __init__(self, call: Callable[[Surroundings], Answers]) -> None:
        self._call = call
        self._answers: dict[Surroundings, list[Answers]] = defaultdict(list)
        self.chance: set[Location] = set()
        """The places in which two processes disagreed though nothing was varied."""

    def repeat(self, surroundings: Surroundings, times: int) -> Answers:
        """Start processes until that many have had these surroundings. Returns the first one's answers."""
        known = self._answers[surroundings]
        while len(known) < times:
            known.append(self._call(surroundings))
            for one, other in zip(known[0], known[-1], strict=False):
                self.chance.update(_differing_places(one, other))
        return known[0]

    def beyond_chance(self, places: Iterable[Location]) -> bool:
        """Whether any of these places lies outside those that differ by chance."""
        return any(all(place[:n] not in self.chance for n in range(len(place) + 1)) for place in places)

    def differ(self, one: Surroundings, other: Surroundings) -> bool:
        return self.beyond_chance(list(_differing_places(self.repeat(one, 1)[0], self.repeat(other, 1)[0])))

    def keeps_state(self) -> bool:
        """Whether a process's later answers differ from its first, other than by chance."""
        processes = (known[0] for known in self._answers.values() if known)
        return any(
            self.beyond_chance(_differing_places(first, later))
            for first, *rest in processes
            for later in rest
        )


def _single_changes(whole: Surroundings) -> Iterator[tuple[str, Surroundings, Surroundings]]:
    """Yield each way in which `whole` is unusual: its name, that change alone, and all changes but that."""
    for name in VARIATIONS:
        if name in whole.changed:
            yield (
                name,
                Surroundings(1, frozenset({name}), whole.setting),
                whole._replace(changed=whole.changed - {name}),
            )
    yield HASH_ORDER, Surroundings(whole.seed), whole._replace(seed=1)


def _differing_places(left: Answer, right: Answer) -> Iterator[Location]:
    """Yield where two answers differ, down to a word, so that two causes in one line can be told apart."""
    if (left.status, left.classes) != (right.status, right.classes):
        yield ()
        return
    for one in diff(left.output, right.output):
        place = one.before_at if one.before_at is not None else one.after_at or ()
        if one.change in ("added", "removed"):
            # Its key may be what is random.
            yield place[:-1]
        elif isinstance(one.before, str) and isinstance(one.after, str):
            yield from _differing_words(place, one.before, one.after)
        else:
            yield place


def _differing_words(place: Location, before: str, after: str) -> Iterator[Location]:
    old, new = before.split("\n"), after.split("\n")
    if len(old) != len(new):
        yield place
        return
    for line, texts in enumerate(zip(old, new, strict=True)):
        ours, theirs = map(_WORDS.split, texts)
        if len(ours) != len(theirs):
            yield (*place, line)
        else:
            yield from ((*place, line, n) for n, word in enumerate(ours) if word != theirs[n])
