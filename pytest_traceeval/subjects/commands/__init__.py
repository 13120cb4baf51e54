"""Subjects that are a new process for each call."""
