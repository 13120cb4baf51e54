"""Temporary folders that are removed even if this process is terminated or killed."""

import tempfile
from pathlib import Path

from .system import system


class TemporaryFolder(tempfile.TemporaryDirectory[str]):
    """An empty folder that lasts until `cleanup`, or at most as long as this process."""

    def __init__(self, prefix: str = "traceeval-", parent: Path | None = None) -> None:
        super().__init__(prefix=prefix, dir=parent, ignore_cleanup_errors=True)
        system.remove_at_exit(self.name, True)

    def cleanup(self) -> None:
        """Remove the folder now."""
        super().cleanup()
        system.remove_at_exit(self.name, False)
