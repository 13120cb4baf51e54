"""The files that `traceeval init` writes: a first suite, and a workflow for CI."""
