"""Searching for inputs that no case covers, and shrinking them to case files."""
