"""What a kind draws of a case. It is plain data and never markup, so all text in it stays text."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from ..errors import suggest

Form: TypeAlias = Literal["box", "text", "image", "line", "arrow", "point"]
Style: TypeAlias = Literal["plain", "faint", "notice", "guide", "fault"]


@dataclass(frozen=True, slots=True)
class Shape:
    """One thing to draw: a box, a text, an image, a line, an arrow or a point."""

    form: Form
    points: Sequence[Sequence[float]]
    """(x, y), with y downwards. Two opposite corners of a box, a text or an image; a line's vertices."""
    label: str = ""
    """Text that is drawn on the shape."""
    title: str = ""
    """Its tooltip. A line of a finding's `details` links to the shape that has that line as its title."""
    path: str = ""
    """The part of the output that it stands for. It pairs shapes across runs, and with findings' `paths`."""
    style: Style = "plain"
    """`plain` and `faint` are the drawing itself. The others are marks on it."""
    legend: str = ""
    """Its label in the legend. The metric of that name links to it."""
    image: bytes = b""
    """A PNG, JPEG or WebP file."""

    def __post_init__(self) -> None:
        for name, known in (("form", get_args(Form)), ("style", get_args(Style))):
            if (given := getattr(self, name)) not in known:
                raise ValueError(f"Unknown {name} {given!r}. {suggest(str(given), known)}")
        given, wanted = len(self.points), 1 if self.form == "point" else 2
        if given < wanted or (given > wanted and self.form not in ("line", "arrow")):
            raise ValueError(f"The form {self.form!r} takes {wanted} of (x, y), not {given}.")
        for point in self.points:
            if len(point) != 2 or not all(map(math.isfinite, point)):
                raise ValueError(f"{point!r} is not a finite (x, y).")


@dataclass(frozen=True)
class Picture:
    """A drawing of one output. The page asks for each run's drawing too, and marks what differs."""

    text: str = ""
    """Shown in the terminal below a failing case's findings."""
    shapes: Callable[[], Iterable[Shape]] | None = None
    """Called only when a page is written. Later shapes cover earlier ones."""
