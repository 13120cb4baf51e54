"""Suites and their cases, read from files."""
