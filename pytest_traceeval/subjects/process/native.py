"""Passing non-ASCII text to and from the operating system when the locale is plain C."""

import os


def native(text: str) -> str:
    """Return text that can be a file's name, an argument or a variable. Under LC_ALL=C it goes as UTF-8."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return os.fsdecode(text.encode("utf-8", "surrogateescape"))
    return text


def from_native(text: str) -> str:
    """Return a command-line argument as it was typed, though LC_ALL=C has made its UTF-8 into escapes."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
