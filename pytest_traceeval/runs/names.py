"""Names on disk that are safe on Windows and macOS, and never collide."""

import hashlib
import re
import unicodedata

SUITE_FILE = "traceeval.toml"
TESTS_FILE = "traceeval-tests.toml"
TESTS_SUITE = "pytest"
"""The suite of the `traceeval` fixture's checks."""
OWNER = ".suite.json"

_DEVICE = r"(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)"
# Lower case only, since "ab" and "AB" are one file on most Windows and macOS disks.
_VERBATIM = re.compile(rf"(?!{_DEVICE})[a-z0-9_][a-z0-9_.-]{{0,63}}(?<!\.)(?<!\.json)(?<!\.txt)")
_RUN = re.compile(rf"(?!{_DEVICE})[A-Za-z0-9][A-Za-z0-9_.-]{{0,63}}(?<!\.)")
_SUITE = re.compile(rf'(?!{_DEVICE})[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{{0,99}}(?<![. ])')
_LONGEST_PATH = 140


def file_name(key: str) -> str:
    """The file of a case within a run. It depends on the key alone, so branches agree on it."""
    parts = [part if _VERBATIM.fullmatch(part) else _marked(part, "~") for part in key.split("/")]
    name = "/".join(parts)
    if len(name) > _LONGEST_PATH:
        name = f"{parts[0]}/{_marked(key.partition('/')[2], '~~')}"
    return name + ".json"


def check_run_name(name: str) -> str:
    if name.lower() == "approved":
        raise ValueError(f"{name!r} cannot name a frozen run: it is the run that each approval moves.")
    if not _RUN.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot name a frozen run. Use letters, digits, '.', '_' and '-', as in 'run02'."
        )
    return name


def check_suite_name(name: str) -> str:
    if not _SUITE.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot name a folder of snapshots on every system. Give the suite another `name`."
        )
    return unicodedata.normalize("NFC", name)


def _marked(text: str, mark: str) -> str:
    """A readable start, then a hash. No verbatim name holds the mark."""
    start = re.sub(r"[^A-Za-z0-9_-]+", "-", text).strip("-")[:48] or "_"
    return start + mark + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12]
