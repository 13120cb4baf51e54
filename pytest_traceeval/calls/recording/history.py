"""How each object was built and what was done to it since, from which a call's program is written."""

import gc
import re
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, islice
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from ..package import Package, home_of
from ..programs import CAUGHT, MANAGER
from .literals import LONGEST, TOO_LONG, NotKept, literal

_MOST_STEPS = 40
_MOST_HELD = 20_000
_MOST_PARTS = 400
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_SLOT = re.compile(r"\0(\d+)\0")


@dataclass(eq=False, slots=True)
class Step:
    """One line of a program. In its text, a number between two NULs stands for one of `uses`."""

    order: int
    text: str
    uses: Sequence["Made"]


@dataclass(eq=False, slots=True)
class Made:
    """An object that came from the package."""

    word: str
    origin: Step
    holders: Sequence["Made"] = ()
    """The objects that contain it. A change to it is a change to them too."""
    changes: list[Step] = field(default_factory=list)
    lost: str = ""
    """Why its history is no longer known."""
    attributes: Mapping[str, int] = field(default_factory=dict)
    """A fingerprint of each public attribute after the last call, to detect a test's assignments."""


class History:
    """Writes calls as steps, and remembers the steps behind each object for as long as it lives."""

    def __init__(self, package: Package, screen: Callable[[str], None]) -> None:
        """`screen` raises NotKept for a text that must not be recorded."""
        self.names: dict[int, str] = {}
        """The public name of each of the package's functions, classes and constants, by its identity."""
        self.settings: deque[Step] = deque(maxlen=4)
        """The test's latest steps that may have set a global option of the package, such as a language."""
        self._package = package
        self._screen = screen
        self._made: dict[int, tuple[Made, object]] = {}
        self._held: deque[int] = deque()
        self._recent: deque[tuple[object, Step]] = deque(maxlen=6)
        self._order = count()

    def step(self, write: Callable[[Callable[[Any], str]], str]) -> Step:
        """Return a new step. `write` returns its text, given a function from a value to its source."""
        uses: list[Made] = []
        room = LONGEST

        def source(value: Any) -> str:
            nonlocal room
            if (room := room - 4) < 0:
                raise NotKept(TOO_LONG)
            kind = type(value)
            if kind in (str, bytes, bytearray, int, float):
                self._screen(value.decode("latin-1") if kind in (bytes, bytearray) else str(value))
            if kind not in _PLAIN and id(value) in self.names:
                return self.names[id(value)]
            if id(value) not in self._made and (text := literal(value, source)) is not None:
                return text
            uses.append(self._known(value))
            return f"\0{len(uses) - 1}\0"

        text = write(source)
        return Step(next(self._order), text, uses)

    def program(self, *wanted: Step) -> str:
        """Return the program of these steps and of all the earlier ones that they depend on."""
        steps, variables, waiting = set(wanted), Counter[Made](), list(wanted)
        while waiting:
            for made in waiting.pop().uses:
                variables[made] += 1
                earlier = {made.origin, *made.changes} - steps
                steps |= earlier
                waiting += earlier
                if made.lost or len(steps) > _MOST_STEPS:
                    raise NotKept(made.lost or TOO_LONG)
        # If no object was changed, the order does not matter, and an object that is used once is inlined.
        is_pure = len(wanted) == 1 and not any(made.changes for made in variables)
        uses = {made.origin: (made.word, times) for made, times in variables.items()}
        spelled: dict[Step, str] = {}
        lines, taken = [], Counter[str]()
        for step in sorted(steps, key=lambda step: step.order):
            parts = _SLOT.split(step.text)
            parts[1::2] = [spelled[step.uses[int(slot)].origin] for slot in parts[1::2]]
            text = "".join(parts)
            word, times = uses.get(step, ("", 0))
            if not times:
                lines.append(text)
            elif is_pure and times == 1 and len(text) < 200:
                spelled[step] = text if re.match(r"\0\d+\0[.(\[]|[\w.]+\(", step.text) else f"({text})"
            else:
                taken[word] += 1
                spelled[step] = f"{word}{taken[word]}"
                lines.append(f"{spelled[step]} = {text}")
        if len(code := "\n".join(lines)) > LONGEST:
            raise NotKept(TOO_LONG)
        return code

    def before(self, operands: Sequence[object]) -> list[tuple[object, Made, list[object]]]:
        """Return each operand that came from the package, with its history and what it holds now."""
        return [(one, self._made[id(one)][0], _parts(one)) for one in operands if id(one) in self._made]

    def after(
        self, step: Step | str, before: Sequence[tuple[object, Made, list[object]]], result: Any, raised: bool
    ) -> None:
        """Note what a call changed and what it returned. For a call that was not kept, `step` says why."""
        holders = []
        if raised and isinstance(step, Step):
            step = replace(step, text=CAUGHT + step.text)
        for value, made, parts in before:
            now = list(map(id, _parts(value)))
            holders += [made] if id(result) in now else []
            if now != list(map(id, parts)):
                made.attributes = _attributes(value)
                self._change(made, step)
        if isinstance(step, Step) and not raised:
            is_setting = step.text.endswith(".__enter__()") or (result is None and not step.uses)
            self.settings += [step] * is_setting
        if raised or type(result) in _PLAIN or id(result) in self._made or id(result) in self.names:
            return
        if isinstance(step, Step):
            self._recent.append((result, step))
        runs_later = (
            hasattr(type(result), "__next__") or issubclass(type(result), MANAGER) or _unwrapped(result)
        )
        if self._is_ours(result) or (isinstance(step, Step) and runs_later):
            made = self._remember(result, step if isinstance(step, Step) else Step(0, "", ()), holders)
            made.lost = step if isinstance(step, str) else ""

    def _change(self, made: Made, step: Step | str) -> None:
        for one in (made, *made.holders):
            if isinstance(step, str) or len(one.changes) > _MOST_STEPS:
                one.lost = one.lost or (step if isinstance(step, str) else TOO_LONG)
            else:
                one.changes.append(step)

    def _known(self, value: object) -> Made:
        """Return an object's history, with a step for each attribute that the test has assigned since."""
        made = self._made[id(value)][0] if id(value) in self._made else self._traced(value)
        earlier, made.attributes = made.attributes, _attributes(value)
        for name in [name for name, one in made.attributes.items() if earlier.get(name) != one]:
            # What cannot be written was most likely assigned by the package itself.
            with suppress(NotKept):
                self._change(made, self._assignment(value, name))
        return made

    def _assignment(self, value: object, name: str) -> Step:
        return self.step(lambda source: f"{source(value)}.{name} = {source(vars(value)[name])}")

    def _traced(self, value: object) -> Made:
        """Return a history for an object that no call returned, such as a part of an earlier result."""
        kind: Any = type(value)
        if not self._is_ours(value):
            sort = "function" if kind is FunctionType else "class" if isinstance(value, type) else "object"
            raise NotKept(f"take a {sort} that is not the package's".replace("a object", "an object"))
        for whole, step in reversed(self._recent):
            for path, part in islice(self._inside(whole), _MOST_PARTS):
                if part is value:
                    root = self._made[id(whole)][0] if id(whole) in self._made else Made("result", step)
                    holders = [root, *root.holders]
                    return self._remember(value, Step(next(self._order), f"\0{0}\0{path}", [root]), holders)
        if id(kind) in self.names and kind.__init__ is object.__init__ and kind.__new__ is object.__new__:
            made = self._remember(value, Step(next(self._order), f"{self.names[id(kind)]}()", ()), ())
            made.attributes = {}
            return made
        raise NotKept("take an object that was built out of sight")

    def _inside(self, whole: object) -> Iterator[tuple[str, object]]:
        """Yield an object's public parts, the shallowest first, each with the path that leads to it."""
        waiting: deque[tuple[str, Any]] = deque([("", whole)])
        seen: set[int] = set()
        while waiting:
            path, value = waiting.popleft()
            if id(value) in seen:
                continue
            seen.add(id(value))
            yield path, value
            parts: list[tuple[str, object]] = []
            if type(value) in (list, tuple):
                parts = [(f"[{index}]", part) for index, part in enumerate(value[:_MOST_PARTS])]
            elif type(value) is dict:
                parts = [(f"[{key!r}]", value[key]) for key in islice(value, 50) if self._is_key(key)]
            elif self._is_ours(value) and id(value) not in self.names:
                members = [member for base in type(value).__mro__ for member in vars(base).values()]
                slots = [member.__name__ for member in members if type(member) is MemberDescriptorType]
                names = [name for name in (*_attributes(value), *slots) if not name.startswith("_")]
                parts = [(f".{name}", getattr(value, name, None)) for name in names]
            waiting += [(path + step, part) for step, part in parts if type(part) not in _PLAIN]

    def _is_key(self, key: object) -> bool:
        with suppress(NotKept):
            self._screen(str(key))
            return type(key) in (str, int)
        return False

    def _is_ours(self, value: object) -> bool:
        return self._package.owns(home_of(type(value)))

    def _remember(self, value: object, origin: Step, holders: Sequence[Made]) -> Made:
        word = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", type(value).__name__).lower().strip("_0123456789")
        made, key = Made(word or "item", origin, holders, attributes=_attributes(value)), id(value)
        try:
            self._made[key] = made, weakref.ref(value, lambda _: self._made.pop(key, None))
        except TypeError:
            # It must be kept alive, or another object could take its identity.
            self._made[key] = made, value
            self._held.append(key)
            if len(self._held) > _MOST_HELD:
                self._made.pop(self._held.popleft(), None)
        return made


def _attributes(value: object) -> dict[str, int]:
    try:
        own = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return {
        name: _fingerprint(part) for name, part in own.items() if str(name).isidentifier() and name[0] != "_"
    }


def _fingerprint(part: Any) -> int:
    """Return a hash of a value's identity, and of the plain members of a small list, dict or set."""
    members = gc.get_referents(part) if type(part) in (list, dict, set) and len(part) < 50 else ()
    return hash((id(part), *[id(one) for one in members if type(one) in _PLAIN]))


def _unwrapped(value: Any) -> Any:
    """The function inside a wrapper, or None."""
    return vars(value).get("__wrapped__") if type(value) is FunctionType else None


def _parts(value: object) -> list[object]:
    """Return what an object refers to, a few levels down. The list changes when the object does."""
    found: list[object] = []
    level = [getattr(_unwrapped(value), "__closure__", value)]
    for _ in range(5):
        level = gc.get_referents(*level)
        found += level
        if len(found) > _MOST_PARTS:
            break
        level = [part for part in level if not issubclass(type(part), type | ModuleType | FunctionType)]
    return found
