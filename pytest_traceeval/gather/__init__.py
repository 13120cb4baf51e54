"""Reads what a page shows from the opened suites. `report.html.render` then writes it from plain data."""

from .of_causes import ChangedCase, page_of_causes
from .of_runs import page_of_runs
from .of_session import page_of_session

__all__ = ["ChangedCase", "page_of_causes", "page_of_runs", "page_of_session"]
