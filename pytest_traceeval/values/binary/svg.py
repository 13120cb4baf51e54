"""Recognising an SVG file by how it starts."""

import re

# Before its first element, an SVG file may have a declaration, comments and a document type.
_START = re.compile(
    r"\ufeff?(?:\s++|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+<svg[\s>]", re.DOTALL
)


def is_svg(text: str) -> bool:
    """Whether the text is that of an SVG file."""
    return bool(_START.match(text, 0, 10_000))
