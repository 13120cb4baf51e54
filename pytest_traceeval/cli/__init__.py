"""The `traceeval` command."""
