"""Calling ahead: sending a Python subject its cases before their answers are asked for, to save time.

This folder only subclasses the ordinary pool and helper. Only `plugin/run/ahead.py` imports it, and
deleting both would change nothing but speed.
"""
