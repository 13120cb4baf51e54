"""What a kind draws of a case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Picture:
    text: str = ""
    """Shown in the terminal below a failing case's findings."""
