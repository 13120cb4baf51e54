"""`python -m pytest_traceeval` is the `traceeval` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
