"""Comparing texts, and showing them in messages."""
