"""What git knows of the checkout."""

import subprocess
from pathlib import Path


def ask(folder: Path, *arguments: str) -> str | None:
    """git's answer. None where it refuses, or is not installed."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError:
        return None
    return done.stdout.decode("utf-8", "replace").strip() if done.returncode == 0 else None


def author(folder: Path) -> str | None:
    identity = ask(folder, "var", "GIT_AUTHOR_IDENT")
    return identity.rpartition(">")[0] + ">" if identity else None


def head(folder: Path) -> str | None:
    return ask(folder, "rev-parse", "--verify", "--quiet", "HEAD")
