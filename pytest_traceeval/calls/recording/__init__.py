"""Turns each call that a test makes to the package into a short program. It runs inside pytest."""
