"""Making a folder read-only for this process, native code included, with Linux's Landlock."""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _NO_NEW_PRIVS = 444, 445, 446, 38
_WRITE_FILE, _MAKE_AND_REMOVE, _REFER, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000


def protect(folder: str) -> None:
    """Make the folder read-only.

    Landlock can only grant rights. So they are granted to each sibling of the folder and of its parents.
    """
    call = ctypes.CDLL(None).syscall if sys.platform == "linux" else None
    if not call or (version := call(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)) < 2:
        return
    on_files = _WRITE_FILE | (_TRUNCATE if version > 2 else 0)
    on_folders = on_files | _MAKE_AND_REMOVE | _REFER
    rules = call(_CREATE_RULESET, struct.pack("Q", on_folders), ctypes.c_size_t(8), 0)
    for step in (Path(folder), *Path(folder).parents)[:-1]:
        for beside in (one for one in step.parent.glob("*") if one != step):
            with suppress(OSError):
                place = os.open(beside, getattr(os, "O_PATH", 0) | os.O_NOFOLLOW)
                is_folder = beside.is_dir() and not beside.is_symlink()
                call(_ADD_RULE, rules, 1, struct.pack("=Qi", on_folders if is_folder else on_files, place), 0)
                os.close(place)
    ctypes.CDLL(None).prctl(_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    call(_RESTRICT_SELF, rules, 0)
    os.close(rules)
