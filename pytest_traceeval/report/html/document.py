"""Writes the HTML file: the list of cases as JSON, their sheets in compressed blocks, and the assets."""

import base64
import hashlib
import html
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from string import Template

from ...gate.declaration.verdict import Viability
from ...subjects.process.shell import shell
from ...values.canonical import Json, compact
from ...values.text.one_line import printable
from ..commands import scope_flags
from ..groups import Group
from .listing import in_order, line, natural
from .page import Card, Page, SuiteOverview
from .sheet import sheet

_SCRIPTS = (
    *("dom", "shapes", "camera", "figure", "text", "images", "differences"),
    *("ticks", "sheet", "overview", "list", "main"),
)
_STYLES = ("page", "figure", "text")
# Past these limits a case has no outputs or pictures. The most severe cases come first, and keep theirs.
_MOST_IN_FULL = 2000
_MOST_BYTES = 50_000_000
_BLOCK_CHARACTERS = 200_000


@dataclass
class _Blocks:
    """The sheets, compressed a block at a time. The browser inflates only the block of the open case."""

    packed: list[str] = field(default_factory=list)
    size: int = 0
    _open: list[str] = field(default_factory=list)
    _characters: int = 0

    def add(self, value: Json) -> tuple[int, int]:
        """Add a sheet, and return the number of its block and its place in that."""
        place = len(self.packed), len(self._open)
        self._open.append(compact(value))
        self._characters += len(self._open[-1])
        if self._characters > _BLOCK_CHARACTERS:
            self.close()
        return place

    def close(self) -> None:
        """Compress the sheets that were added since the last block."""
        self.packed.append(base64.b64encode(zlib.compress(f"[{','.join(self._open)}]".encode())).decode())
        self.size += len(self.packed[-1])
        self._open, self._characters = [], 0


def render(page: Page) -> str:
    """Return the page as one HTML document, which holds its own scripts, styles and images."""
    cards = in_order(page.cards, page.groups)
    blocks, lines, in_full = _Blocks(), [], 0
    rarest = {(group.suite, key): group.rarest for group in page.groups for key in group.cases}
    for card in cards:
        room = in_full < _MOST_IN_FULL and blocks.size < _MOST_BYTES
        in_full += card.outputs is not None
        listed = line(card, rarest.get((card.suite, card.key or "")))
        lines.append(listed | {"sheet": blocks.add(sheet(card, room=room))})
    blocks.close()
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    return Template(_asset("page.html")).substitute(
        standing=page.standing,
        verdict=html.escape(printable(page.verdict)),
        tally=html.escape(printable(page.tally)),
        # With no "<" in it, no text can end the element or open a comment.
        data=compact(_overview(page, cards) | {"cases": lines}).replace("<", "\\u003c"),
        blocks="\n".join(blocks.packed),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
    )


def _overview(page: Page, cards: Sequence[Card]) -> dict[str, Json]:
    """Return the overview's data. Groups and causes refer to cases by their positions in the list."""
    at = {(card.suite, card.key): position for position, card in enumerate(cards)}
    groups = [
        {
            "title": printable(group.title),
            "leaks": group.leaks,
            "scope": printable(scope_flags(group.scope)),
            "cases": sorted(at[group.suite, key] for key in group.cases),
        }
        for group in sorted(page.groups, key=_rarity)
    ]
    causes = [
        {
            "place": printable(cause.place),
            "summary": printable(cause.summary),
            "patch": cause.patch,
            "leaks": cause.leaks,
            "cases": [at[case] for case in cause.cases],
        }
        for cause in page.causes
    ]
    blocked = [[printable(suite.name), printable(suite.obstacle)] for suite in page.suites if suite.obstacle]
    return {
        "suites": list(map(_suite, page.suites)),
        "groups": groups,
        "causes": causes,
        "notes": ["\n".join(map(printable, note.split("\n"))) for note in page.notes],
        "next": list(map(printable, page.next_steps)),
        "approval": {"command": page.review_command, "blocked": blocked, "escapes": _quote_escapes()},
    }


def _rarity(group: Group) -> tuple[bool, int, str, str]:
    return not group.leaks, len(group.cases), group.suite, min(map(natural, group.cases))


def _suite(suite: SuiteOverview) -> Json:
    return {
        "name": printable(suite.name),
        "scopes": list(map(printable, suite.scopes)),
        "writes": [[refused, printable(message)] for refused, message in suite.writes],
        "lines": list(map(printable, suite.lines)),
        "declared": _declared(suite.declared) if suite.declared else None,
    }


def _declared(declared: Viability) -> Json:
    rows = [[printable(one.condition), one.holds, printable(one.evidence)] for one in declared.conditions]
    return {"viable": declared.viable, "conditions": rows}


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _quote_escapes() -> dict[str, str]:
    """Returns how this system's shell writes each sort of single quote between single quotes."""
    return {mark: shell.quote(f" {mark} ")[2:-2] for mark in "'\u2018\u2019\u201a\u201b"}
