"""The error for a value that is no ELK graph."""


class Malformed(ValueError):
    """What keeps a value from being judged as an ELK graph. The message names the element."""
