"""The file itself: the list as JSON, the cases' sheets in compressed blocks, and the assets."""

import base64
import hashlib
import html
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from string import Template

from ...values.canonical import Json, compact
from ...values.text import printable
from ..groups import group
from .listing import Entry, in_order, line
from .sheet import sheet

_SCRIPTS = ("dom", "shapes", "camera", "figure", "differences", "sheet", "overview", "list", "main")
_STYLES = ("page", "figure")
# The gravest cases come first, so it is the least of them that go without outputs and pictures.
_MOST_IN_FULL = 2000
_MOST_BYTES = 50_000_000
_BLOCK_CHARACTERS = 200_000


@dataclass(frozen=True)
class Heading:
    fails: bool
    verdict: str
    tally: str
    suites: Sequence[Json] = ()


@dataclass
class _Blocks:
    """The browser inflates only the block of the case that is opened."""

    packed: list[str] = field(default_factory=list)
    size: int = 0
    _open: list[str] = field(default_factory=list)
    _characters: int = 0

    def add(self, value: Json) -> tuple[int, int]:
        place = len(self.packed), len(self._open)
        self._open.append(compact(value))
        self._characters += len(self._open[-1])
        if self._characters > _BLOCK_CHARACTERS:
            self.close()
        return place

    def close(self) -> None:
        self.packed.append(base64.b64encode(zlib.compress(f"[{','.join(self._open)}]".encode())).decode())
        self.size += len(self.packed[-1])
        self._open, self._characters = [], 0


def document(heading: Heading, entries: Sequence[Entry]) -> str:
    blocks, lines, in_full = _Blocks(), [], 0
    groups = group(entry.change for entry in entries if entry.change)
    group_of = {id(change): index for index, one in enumerate(groups) for change in one.changes}
    for entry in in_order(entries):
        room = in_full < _MOST_IN_FULL and blocks.size < _MOST_BYTES
        in_full += entry.sides is not None
        alike = {"group": group_of[id(entry.change)]} if entry.change else {}
        lines.append(line(entry) | alike | {"sheet": blocks.add(sheet(entry, room=room))})
    blocks.close()
    data = {"suites": heading.suites, "groups": [printable(one.title) for one in groups], "cases": lines}
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    return Template(_asset("page.html")).substitute(
        standing="fails" if heading.fails else "passes",
        verdict=html.escape(printable(heading.verdict)),
        tally=html.escape(printable(heading.tally)),
        # With no "<" in it, no text can end the element or open a comment.
        data=compact(data).replace("<", "\\u003c"),
        blocks="\n".join(blocks.packed),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
