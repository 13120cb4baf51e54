"""Names on disk that are safe on Windows and macOS, and never collide."""

import hashlib
import re
import unicodedata

SUITE_FILE = "traceeval.toml"
TESTS_FILE = "traceeval-tests.toml"
IN_PROJECT = frozenset({"golden", "pattern"})
"""The settings that keep a suite's approved outputs in the project's files, so that it may have no store."""
TESTS_SUITE = "pytest"
"""The suite of the `traceeval` fixture's checks."""
OWNER = ".suite.json"
MANIFEST = ".manifest.json"
REAL_FILES = "~files"
"""Ends the name of the folder that holds an output's real files. No key's file or folder ends so."""

_DEVICE = r"(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)"
# Lower case only, since "ab" and "AB" are one file on most Windows and macOS disks.
_VERBATIM = re.compile(rf"(?!{_DEVICE})[a-z0-9_][a-z0-9_.-]{{0,63}}(?<!\.)(?<!\.json)(?<!\.txt)")
_RUN = re.compile(rf"(?!{_DEVICE})[A-Za-z0-9][A-Za-z0-9_.-]{{0,63}}(?<!\.)")
_SUITE = re.compile(rf'(?!{_DEVICE})[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{{0,99}}(?<![. ])')
_REAL = re.compile(rf"(?!{_DEVICE})[A-Za-z0-9_][A-Za-z0-9_.+@ -]{{0,79}}(?<![. ])")
_LONGEST_PATH = 140


def file_name(key: str) -> str:
    """Return a case's file within a run. It depends on the key alone, so branches agree on it."""
    parts = [part if _VERBATIM.fullmatch(part) else _marked(part, "~") for part in key.split("/")]
    name = "/".join(parts)
    if len(name) > _LONGEST_PATH:
        name = f"{parts[0]}/{_marked(key.partition('/')[2], '~~')}"
    return name + ".json"


def real_folder(document: str) -> str:
    """Return the folder of real files that belongs to the JSON document of this name."""
    return document.removesuffix(".json") + REAL_FILES


def real_name(wanted: str, taken: dict[str, str]) -> str:
    """Return a safe path for a real file, as near to `wanted` as it can be. `taken` has those given so far.

    A name that git or this plugin would act on, such as `.gitignore`, is marked like an unsafe one.
    """
    parts = [
        p if _REAL.fullmatch(p) and p not in (SUITE_FILE, "__pycache__") else _marked_file(p)
        for p in wanted.split("/")
    ]
    folders = ["/".join(parts[:length]) for length in range(1, len(parts))]
    name = "/".join(parts)
    clashes = name.lower() in taken or any(taken.get(one.lower(), f"{one}/") != f"{one}/" for one in folders)
    if clashes or len(name) > _LONGEST_PATH:
        folders, name = [], _marked_file(wanted)
        while name.lower() in taken:
            name = f"_{name}"
    taken |= {one.lower(): f"{one}/" for one in folders} | {name.lower(): name}
    return name


def check_run_name(name: str) -> str:
    """Return the name. Raises ValueError if no frozen run may have it."""
    if name.lower() == "approved":
        raise ValueError(f"{name!r} cannot name a frozen run: it is the run that each approval moves.")
    if not _RUN.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot name a frozen run. Use letters, digits, '.', '_' and '-', as in 'run02'."
        )
    return name


def check_suite_name(name: str) -> str:
    """Return the name of the suite's store. Raises ValueError if no folder may have it."""
    if not _SUITE.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot name a folder of snapshots on every system. Give the suite another `name`."
        )
    return unicodedata.normalize("NFC", name)


def _marked_file(name: str) -> str:
    extension = re.search(r"(?<=.)\.[A-Za-z0-9]{1,16}\Z", name)
    return _marked(name, "~") + (extension[0] if extension else "")


def _marked(text: str, mark: str) -> str:
    """Return a readable start of the text, the mark and a hash. No unmarked name holds the mark."""
    start = re.sub(r"[^A-Za-z0-9_-]+", "-", text).strip("-")[:48] or "_"
    return start + mark + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]
