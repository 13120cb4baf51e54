"""The error for a file that cannot be read."""


class Unreadable(ValueError):
    """Text that is not strict JSON, or a file that is not text."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")
        self.cause = cause
        self.line = line

    def at(self, place: str) -> str:
        """The message, for the file shown as `place`."""
        return f"{place}: {self.cause}" if self.line is None else f"{place}:{self.line}: {self.cause}"
