"""The contents of files that a commit keeps in Git LFS."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...errors import TraceevalError
from ...values.pointers import object_id
from . import commands as git


def contents(top: Path, commit: str, blobs: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the real contents of those blobs that are LFS pointers. Keys are paths from `top`."""
    wanted = {path: oid for path, data in blobs.items() if (oid := object_id(data))}
    if not wanted:
        return {}
    # An unchanged file is in the working tree already, as its contents or as the same pointer.
    found = _matching({path: top / path for path in wanted}, wanted)
    for path in wanted.keys() - found.keys():
        with suppress(OSError):
            if (top / path).read_bytes() == blobs[path]:
                found[path] = blobs[path]
    found |= _downloaded(top, {path: oid for path, oid in wanted.items() if path not in found})
    if missing := {path: oid for path, oid in wanted.items() if path not in found}:
        folders = sorted({path.rpartition("/")[0] or path for path in missing})
        for remote in (git.ask(top, "remote") or "").split():
            git.ask(top, "lfs", "fetch", f"--include={','.join(folders)}", "--exclude=", remote, commit)
            found |= _downloaded(top, missing)
            if len(found) == len(wanted):
                return found
        raise TraceevalError(
            f"{min(wanted.keys() - found.keys())} was in Git LFS at {commit[:12]}, and its contents are not "
            f"here. Install Git LFS, and fetch them: `git lfs fetch origin {commit}`."
        )
    return found


def _downloaded(top: Path, oids: Mapping[str, str]) -> dict[str, bytes]:
    """Return the contents of the objects that LFS has already downloaded."""
    folder = re.search(r"^LocalMediaDir=(.+)$", git.ask(top, "lfs", "env") or "", re.M) if oids else None
    if not folder:
        return {}
    return _matching({path: top / folder[1] / oid[:2] / oid[2:4] / oid for path, oid in oids.items()}, oids)


def _matching(files: Mapping[str, Path], oids: Mapping[str, str]) -> dict[str, bytes]:
    found = {}
    for path, file in files.items():
        with suppress(OSError):
            data = file.read_bytes()
            if hashlib.sha256(data).hexdigest() == oids[path]:
                found[path] = data
    return found
