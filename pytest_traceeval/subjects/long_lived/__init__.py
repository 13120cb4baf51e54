"""Subjects whose processes answer many calls: servers, and the helpers that call a Python function."""
