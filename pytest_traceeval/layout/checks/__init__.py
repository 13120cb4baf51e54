"""One file a check. Each takes what was observed, and gives a `Fault` for each place that is wrong."""
