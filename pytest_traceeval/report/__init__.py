"""Writes results for the terminal, and as JSON, Markdown, HTML and CI annotations."""
