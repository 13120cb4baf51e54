"""Finding this machine's own folders in text."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ...subjects.process import disk

CHECKOUT, HOME = "the checkout's path", "the home folder"
_WORDS = {"checkout": CHECKOUT, "home": HOME}
# A regular expression that is made from longer text takes too long to compile.
_LONGEST = 200_000


def folder_pattern(folder: Path | str) -> str:
    """Return a regular expression for a folder's path, links resolved or not. `/app` is not in `/apple`."""
    # A deep path matches after anything, as in -I/home/me/project. `/app` may be the end of another path.
    starts = [("" if one.count("/") > 1 else r"(?<![\w.-])") + re.escape(one) for one in spellings(folder)]
    return rf"(?:{'|'.join(starts) or '(?!)'})(?![\w-]|\.\w)"


@lru_cache
def spellings(folder: Path | str) -> tuple[str, ...]:
    """Return the ways to write a folder's path with slashes: as given and with links resolved."""
    paths = {one.replace(os.sep, "/") for one in (str(folder), os.path.realpath(folder))}
    return tuple(sorted((one for one in paths if os.path.basename(one)), key=len, reverse=True))


def _own_folders(rootdir: Path) -> re.Pattern[str]:
    return _own_folders_pattern(rootdir, os.path.expanduser("~"))


@lru_cache
def _own_folders_pattern(rootdir: Path, home: str) -> re.Pattern[str]:
    checkout, home = folder_pattern(rootdir), folder_pattern(home if os.path.isabs(home) else "/")
    return re.compile(f"(?P<checkout>{checkout})|(?P<home>{home})")


def folders_in(text: str, rootdir: Path) -> list[str]:
    """Return which of CHECKOUT and HOME the text holds."""
    own = (*spellings(rootdir), *spellings(os.path.expanduser("~")))
    text = disk.with_slashes(text, own)
    # A regular expression is slow to find nothing in a long text.
    if not any(spelling in text for spelling in own):
        return []
    return sorted({_WORDS[str(match.lastgroup)] for match in _own_folders(rootdir).finditer(text)})


def other_folders(theirs: str, ours: str, rootdir: Path) -> Mapping[str, str]:
    """Return the paths that `theirs` has for CHECKOUT and HOME, if it differs from `ours` in nothing else."""
    pattern, end, own = "", 0, {}
    for match in _own_folders(rootdir).finditer(ours) if len(ours) <= _LONGEST else ():
        name = str(match.lastgroup)
        pattern += re.escape(ours[end : match.start()])
        pattern += f"(?P={name})" if name in own else rf'(?P<{name}>/[^"\n]{{1,1000}}?)'
        own[name], end = match[0], match.end()
    if not own or not (found := re.fullmatch(pattern + re.escape(ours[end:]), theirs)):
        return {}
    # A folder inside our own is on this machine, so the output has really changed.
    if any(found[name].startswith(f"{path}/") for name, path in own.items()):
        return {}
    return {_WORDS[name]: found[name] for name, path in own.items() if found[name] != path}
