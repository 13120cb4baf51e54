"""Recognising an SVG file by how it starts."""

import re

# Before its first element, an SVG file may have a declaration, comments and a document type.
_START = r"(?s)\ufeff?(?:\s++|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+<svg[\s>]"


def is_svg(text: str) -> bool:
    """Whether the text is that of an SVG file."""
    return bool(re.match(_START, text[:10_000]))
