"""One page that works offline. Python writes its data, and the scripts in `assets` show it as text."""

from .document import render

__all__ = ["render"]
