"""The error for a file that cannot be read."""


class Unreadable(ValueError):
    """A file or a text that cannot be read or parsed, with the line of the fault if that is known."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")
        self.cause = cause
        self.line = line

    def at(self, place: str) -> str:
        """Return the message with `place`, the file's name, in front."""
        return f"{place}: {self.cause}" if self.line is None else f"{place}:{self.line}: {self.cause}"
