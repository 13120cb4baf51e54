"""One page that works offline. Python writes its data, and the scripts in `assets` show it as text."""

from .document import render
from .page import Page, ShownCause

__all__ = ["Page", "ShownCause", "render"]
