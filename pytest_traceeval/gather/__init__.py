"""Reads what a page shows from the opened suites. `report.html.render` then writes it from plain data."""
