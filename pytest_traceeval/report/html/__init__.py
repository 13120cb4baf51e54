"""One page that works offline. Python writes its data, and the scripts in `assets` show it as text."""

from .of_comparison import render_comparison
from .of_session import render

__all__ = ["render", "render_comparison"]
