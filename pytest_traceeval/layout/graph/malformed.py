"""The error for a value that is not an ELK graph."""


class Malformed(ValueError):
    """A value cannot be read as an ELK graph. The message names the element at fault."""
