"""Trying inputs, and keeping those that show a fault."""
