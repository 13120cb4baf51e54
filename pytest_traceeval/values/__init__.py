"""Strict JSON: reading, canonical text, paths and differences."""
