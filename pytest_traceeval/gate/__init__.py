"""Run one case; decide and commit an approval."""
