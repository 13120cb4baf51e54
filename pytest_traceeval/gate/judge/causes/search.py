"""Finding what an unstable answer depends on, by calls in fresh processes that change one thing at a time."""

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
# A coin that is tossed in the subject passes for a cause only if all of these calls fall its way.
USUAL_CALLS = 8
_CONFIRMATIONS = 3
CLOCK_TICK = 1.1
_WORDS = re.compile(r"([\s,;|]+)")
_TOKENS = re.compile(r"[\w.-]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Unrepeatable(Exception):
    """Raised by a call that can show nothing, such as one that timed out."""


def find_causes(
    seen: Sequence[tuple[Surroundings, Answers]], call: Callable[[Surroundings], Answers]
) -> list[str]:
    """Return the names of what the answers depend on: variations, HASH_ORDER, STATE and CHANCE.

    `seen` is what each process had and gave, and `call` asks a new one. Empty if new ones never disagree.
    """
    first, started = seen[0][1][0], time.monotonic()
    tried = _Experiments(call)
    tried.repeat(USUAL, 2)
    varying = {place for _, answers in seen for answer in answers for place in _places(first, answer)}
    if not tried.beyond_chance(varying):
        return [CHANCE]

    # One process speaks for all that gave its answer.
    odd: list[tuple[Surroundings, Answer]] = []
    for surroundings, (answer, *_) in seen:
        if not agree(first, answer) and not any(agree(answer, other) for _, other in odd):
            odd.append((surroundings, answer))
    suspects: dict[str, tuple[Surroundings, Surroundings]] = {}
    for surroundings, _ in odd:
        for name, alone, _ in _parts(surroundings):
            if name not in suspects and tried.differ(USUAL, alone):
                suspects[name] = USUAL, alone
    if odd and not suspects and tried.differ(USUAL, whole := odd[0][0]):
        # Things that matter only together: leaving any one of them out changes the answer back.
        suspects = {name: (rest, whole) for name, _, rest in _parts(whole) if tried.differ(rest, whole)}

    for pair in suspects.values():
        for surroundings in pair:
            tried.repeat(surroundings, _CONFIRMATIONS)
    if not suspects and not tried.chance() and not tried.keeps_state():
        time.sleep(max(started + CLOCK_TICK - time.monotonic(), 0))
    # The last calls change nothing, so that a clock which ticked during the others shows as a clock.
    tried.repeat(USUAL, USUAL_CALLS)
    found = [name for name, pair in suspects.items() if tried.differ(*pair)]
    return found + [STATE] * tried.keeps_state() + [CHANCE] * bool(tried.chance())


def counter_or_chance(call: Callable[[], Answer], pause: Callable[[], object]) -> list[str]:
    """Tell what makes new processes disagree though nothing was changed: COUNTER, CHANCE or both.

    A count moves by one step a call, and no further for a `pause` in which other processes come and go.
    A clock, a process's id and a random number do not.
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
    """Whether the words grow by one step each: by their last numbers, or else by their lengths."""
    numbers = [Decimal(found[-1]) if (found := _NUMBER.findall(word)) else len(word) for word in words]
    return len({later - earlier for earlier, later in pairwise(numbers)}) == 1 and numbers[0] != numbers[1]


class _Experiments:
    """The answers of the fresh processes so far, by their surroundings."""

    def __init__(self, call: Callable[[Surroundings], Answers]) -> None:
        self._call = call
        self._answers: dict[Surroundings, list[Answers]] = defaultdict(list)
        self._chance: set[Location] = set()

    def repeat(self, surroundings: Surroundings, times: int) -> Answers:
        """Start processes until that many have had these surroundings. Returns the first one's answers."""
        known = self._answers[surroundings]
        while len(known) < times:
            known.append(self._call(surroundings))
            for one, other in zip(known[0], known[-1], strict=False):
                self._chance.update(_places(one, other))
        return known[0]

    def chance(self) -> set[Location]:
        """The places in which two processes disagreed though nothing was changed."""
        return self._chance

    def beyond_chance(self, places: Iterable[Location]) -> bool:
        return any(all(place[:n] not in self._chance for n in range(len(place) + 1)) for place in places)

    def differ(self, one: Surroundings, other: Surroundings) -> bool:
        return self.beyond_chance(list(_places(self.repeat(one, 1)[0], self.repeat(other, 1)[0])))

    def keeps_state(self) -> bool:
        processes = (known[0] for known in self._answers.values() if known)
        return any(self.beyond_chance(_places(first, later)) for first, *rest in processes for later in rest)


def _parts(whole: Surroundings) -> Iterator[tuple[str, Surroundings, Surroundings]]:
    """Yield each way in which `whole` is unusual: its name, that change alone, and all changes but that."""
    for name in VARIATIONS:
        if name in whole.changed:
            yield (
                name,
                Surroundings(1, frozenset({name}), whole.setting),
                whole._replace(changed=whole.changed - {name}),
            )
    yield HASH_ORDER, Surroundings(whole.seed), whole._replace(seed=1)


def _places(left: Answer, right: Answer) -> Iterator[Location]:
    """Where two answers differ, down to a word of a text, to tell two causes in one line apart."""
    if (left.status, left.classes) != (right.status, right.classes):
        yield ()
        return
    for one in diff(left.output, right.output):
        place = one.before_at if one.before_at is not None else one.after_at or ()
        if one.change in ("added", "removed"):
            # Its key may be what is random.
            yield place[:-1]
        elif isinstance(one.before, str) and isinstance(one.after, str):
            yield from _words(place, one.before, one.after)
        else:
            yield place


def _words(place: Location, before: str, after: str) -> Iterator[Location]:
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
