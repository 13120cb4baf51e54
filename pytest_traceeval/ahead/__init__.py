"""Calling ahead: sending a Python subject its cases before their answers are asked for, to save time.

`hooks.py` decides when that is safe, and swaps a suite's pool and helper for the subclasses here. The plugin
registers those hooks, and nothing else knows of this package. Without it, only the speed would change.
"""
