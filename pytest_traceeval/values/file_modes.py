"""What a command's output says of its files besides their content: executable bits and empty folders."""

from .canonical import Json

EXECUTABLE = "executable"
"""The output's key for the executable bits that the call set or cleared, by file. Absent if none changed."""
EMPTY_FOLDER = {"folder": "empty"}
"""What `files` holds under an empty folder's name, which ends in a slash."""


def with_modes_of(output: Json, other: Json) -> Json:
    """Complete an output of an older format with the executable bits and empty folders of `other`."""
    if not (isinstance(output, dict) and isinstance(other, dict)):
        return output
    if new := {name: one for name, one in _files(other).items() if one == EMPTY_FOLDER or name[:3] == "../"}:
        output = output | {"files": new | _files(output)}
    return {EXECUTABLE: other[EXECUTABLE]} | output if EXECUTABLE in other else output


def with_bits_of(output: Json, approved: Json) -> Json:
    """Copy the approved executable bits into an output from a system that has none, such as Windows."""
    if not (isinstance(output, dict) and isinstance(approved, dict) and approved.get(EXECUTABLE)):
        return output
    deleted = {name for name, content in _files(output).items() if content is None}
    gone = deleted | (_files(approved).keys() - _files(output).keys())
    bits = {name: bit for name, bit in approved[EXECUTABLE].items() if name not in gone}
    return output | {EXECUTABLE: bits} if bits else output


def without_ignored_bits(output: Json, whole: Json) -> Json:
    """Drop the executable bits of ignored files. `whole` is the output before `ignore` was applied."""
    if not isinstance(output, dict) or not isinstance(output.get(EXECUTABLE), dict):
        return output
    ignored = _files(whole).keys() - _files(output).keys()
    bits = {name: bit for name, bit in output[EXECUTABLE].items() if name not in ignored}
    return {key: one for key, one in (output | {EXECUTABLE: bits}).items() if key != EXECUTABLE or bits}


def _files(output: dict[str, Json]) -> dict[str, Json]:
    files = output.get("files")
    return files if isinstance(files, dict) else {}
