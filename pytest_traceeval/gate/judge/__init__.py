"""Calling a case, running its checks and giving its result."""
