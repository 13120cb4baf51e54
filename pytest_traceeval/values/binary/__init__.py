"""Bytes and images inside an output."""
