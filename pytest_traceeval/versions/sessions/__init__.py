"""Runs pytest in a version, to get the values that its tests check, or whether they pass."""
