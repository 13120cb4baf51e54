"""From a project's files to pytest's items."""
