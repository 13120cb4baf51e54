"""The `golden` setting: where the expected file of each case file lies."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PATTERNS = {
    "{dir}/../": "(?:(?P<above>.+)/)?",
    "{dir}/": "(?:(?P<dir>.+)/)?",
    "{dir}": "(?P<dir>.+)",
    "{file}": "(?P<file>.+)",
    "{name}": "(?P<name>[^/]+)",
    "{stem}": "(?P<stem>[^/]+)",
}


def parse_golden(template: str) -> str:
    """Return the template with forward slashes. Raises ValueError, with the cause, for a bad one."""
    template = template.replace("\\", "/").removeprefix("./")
    names = _PLACEHOLDER.findall(template)
    for name in names:
        if name not in ("file", "dir", "name", "stem"):
            raise ValueError(f"{{{name}}} is not one of {{file}}, {{dir}}, {{name}} and {{stem}}")
    if not names:
        raise ValueError('must hold {file}, {dir}, {name} or {stem}, as "{file}.output" does')
    if template.startswith("/") or template.endswith("/") or "\0" in template:
        raise ValueError("must be the path of a file, from the suite's root")
    if ".." in template[template.index("{") :].removeprefix("{dir}/../").split("/"):
        raise ValueError('".." may stand only before the first placeholder, or once after {dir}')
    return template


@dataclass(frozen=True)
class Template:
    """Turns a case file's path into its golden file's, and back. Both are from the suite's root."""

    text: str
    of_folders: bool = False
    """Whether each case is a folder, which `{dir}` then names."""

    def golden_of(self, path: str) -> str:
        """Return the path of the golden file of the case at `path`."""
        folder, name = posixpath.split(path)
        parts = {
            "file": path,
            "dir": path if self.of_folders else folder or ".",
            "name": name,
            "stem": posixpath.splitext(name)[0],
        }
        return posixpath.normpath(_PLACEHOLDER.sub(lambda found: parts[found[1]], self.text))

    @cached_property
    def folder(self) -> str:
        """The folder that every golden file is in or below."""
        start = posixpath.dirname(self.text.partition("{")[0])
        return posixpath.normpath(posixpath.join(start, ".." if "{dir}/../" in self.text else ""))

    def cases_of(self, golden: str, globs: Iterable[str]) -> Iterator[str]:
        """Yield the paths that a case with this golden file could have had.

        Where the template leaves out the folder or the extension, it is taken from each glob.
        """
        found = self._pattern.fullmatch(golden)
        if not found:
            return
        parts = found.groupdict("")
        if whole := parts.get("file") or (self.of_folders and parts.get("dir")):
            yield whole
            return
        for glob in globs:
            folder, name = posixpath.split(glob.removeprefix("./"))
            if "above" in parts:
                folder = posixpath.join(parts["above"], posixpath.basename(folder))
            if "stem" in parts:
                name = parts["stem"] + posixpath.splitext(name)[1]
            yield posixpath.join(parts.get("dir", folder), parts.get("name", name))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern = ""
        for part in re.split(f"({'|'.join(map(re.escape, _PATTERNS))})", self.text):
            piece = _PATTERNS.get(part) or re.escape(part)
            group = re.search(r"\?P<\w+>", piece)
            pattern += piece.replace(group[0], "?:") if group and group[0] in pattern else piece
        return re.compile(pattern, re.DOTALL)
