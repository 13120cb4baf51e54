"""Looks for programs on which two versions differ, and narrows them down to finds."""
