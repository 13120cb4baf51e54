"""Recognising the pointer that Git LFS leaves in place of a file that it has not fetched."""

import re

POINTER_START = "version https://git-lfs"
POINTER_CAUSE = "is a Git LFS pointer and not the content; run `git lfs pull`"
_WHOLE = re.compile(POINTER_START.encode() + rb"\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n")


def is_pointer(content: str | bytes) -> bool:
    """Whether the content starts as a pointer does."""
    return content[: len(POINTER_START)] == (
        POINTER_START if isinstance(content, str) else POINTER_START.encode()
    )


def object_id(data: bytes) -> str | None:
    """Return the SHA-256 of the content that a pointer stands for, or None if this is no whole pointer."""
    return match[1].decode() if (match := _WHOLE.fullmatch(data)) else None
