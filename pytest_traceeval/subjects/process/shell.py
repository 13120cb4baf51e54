"""Writing commands for the user's shell: a POSIX one, or on Windows PowerShell 7."""

import base64
import re
import shlex
import sys
from collections.abc import Mapping, Sequence

NOT_RUN = (126, 127, 9009)
"""The exit codes by which sh and cmd say that they could not run a program."""
TEMPORARY_FILE = "\0"
"""In a word of `call`, it stands for the file that `to_temporary` has written."""


def _is_plain(text: str) -> bool:
    # GitHub Actions obeys `##[` anywhere in a line of a job's log.
    return text.isprintable() and "##[" not in text


class Posix:
    """Writes the steps of a command line for sh, bash or zsh. Each method returns shell code."""

    into_fresh_folder = 'd="$(mktemp -d)" && cd "$d"'

    def quote(self, word: str) -> str:
        """Return the word in printable characters. In `$'...'` a shell reads backslash escapes."""
        if _is_plain(word):
            return shlex.quote(word)
        text = word.encode("utf-8", "surrogatepass").decode("latin-1").encode("unicode_escape").decode()
        return "$'" + text.replace("'", "\\'").replace("##[", "##\\x5b") + "'"

    def split(self, command: str) -> list[str]:
        """Return a command's words. Raises ValueError for a quote that is left open."""
        return shlex.split(command)

    def into(self, folder: str) -> str:
        """Go to a folder."""
        return f"cd {self.quote(folder)}"

    def make_folders(self, names: Sequence[str]) -> str:
        """Make folders, with those above them."""
        return "mkdir -p -- " + " ".join(map(self.quote, names))

    def source(self, content: bytes | str) -> str:
        """Print exactly these bytes, or if `content` is a path, the bytes of that file."""
        if isinstance(content, str):
            return f"cat {self.quote(content)}"
        special = {ord("\n"): r"\n", ord("%"): "%%", ord("\\"): r"\\"}
        text = "".join(
            special.get(one) or (chr(one) if 32 <= one < 127 else f"\\{one:03o}") for one in content
        )
        return f"printf {'-- ' * text.startswith('-')}{self.quote(text)}"

    def to_file(self, source: str, name: str) -> str:
        """Write what a `source` gives to a file."""
        return f"{source} > {self.quote(name)}"

    def to_temporary(self, source: str) -> str:
        """Write what a `source` gives to a new temporary file."""
        return f'f="$(mktemp)" && {source} > "$f"'

    def call(self, source: str, env: Mapping[str, str], words: Sequence[str]) -> str:
        """Run a program with further variables, and with a `source` as its stdin."""
        words = [*["env"] * bool(env), *(f"{name}={value}" for name, value in env.items()), *words]
        quoted = ('"$f"'.join(map(self.quote, word.split(TEMPORARY_FILE))) for word in words)
        return f"{source} | {' '.join(quoted)}"

    def line(self, steps: Sequence[str]) -> str:
        """Join the steps, so that they stop at a fault, and leave the user's folder and variables alone."""
        return f"({' && '.join(steps)})"


class PowerShell(Posix):
    """The same steps for PowerShell. It pipes bytes unchanged since version 7.4."""

    into_fresh_folder = "cd ([IO.Directory]::CreateTempSubdirectory().FullName)"

    def quote(self, word: str) -> str:
        # A bare `-a.b` would be split in two.
        is_bare = re.fullmatch(r"(?!-\w.*[.:])[\w+=:./\\-][\w@+=:./\\-]*", word, re.ASCII)
        return word if is_bare else self._text(word)

    def split(self, command: str) -> list[str]:
        # A backslash is part of a path, and escapes nothing. No argument can hold a NUL.
        return [word.replace("\0", "\\") for word in shlex.split(command.replace("\\", "\0"))]

    def into(self, folder: str) -> str:
        return f"cd -LiteralPath {self._text(folder)}"

    def make_folders(self, names: Sequence[str]) -> str:
        return "; ".join(f"$null = [IO.Directory]::CreateDirectory({self._path(one)})" for one in names)

    def source(self, content: bytes | str) -> str:
        if isinstance(content, str):
            return f"[IO.File]::ReadAllBytes({self._path(content)})"
        if (text := content.decode("utf-8", "replace")).encode() == content:
            return f"[Text.Encoding]::UTF8.GetBytes({self._text(text)})"
        return f"[Convert]::FromBase64String('{base64.b64encode(content).decode()}')"

    def to_file(self, source: str, name: str) -> str:
        return f"[IO.File]::WriteAllBytes({self._path(name)}, {source})"

    def to_temporary(self, source: str) -> str:
        return f"$f = [IO.Path]::GetTempFileName(); [IO.File]::WriteAllBytes($f, {source})"

    def call(self, source: str, env: Mapping[str, str], words: Sequence[str]) -> str:
        setter = "[Environment]::SetEnvironmentVariable({}, {}); "
        settings = "".join(setter.format(*map(self._text, pair)) for pair in env.items())
        quoted = (
            f"({' + $f + '.join(map(self._text, word.split(TEMPORARY_FILE)))})"
            if TEMPORARY_FILE in word
            else self.quote(word)
            for word in words
        )
        return f"{settings},{source} | & {' '.join(quoted)}"

    def line(self, steps: Sequence[str]) -> str:
        return f"pwsh -NoProfile {{ $ErrorActionPreference = 'Stop'; {'; '.join(steps)} }}"

    def _path(self, name: str) -> str:
        """Make a path absolute, since .NET does not know PowerShell's working folder."""
        return f"[IO.Path]::Combine($PWD, {self._text(name)})"

    def _text(self, text: str) -> str:
        """Quote text. PowerShell treats curly quotes as straight ones, so they are escaped too."""
        if _is_plain(text):
            return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
        text = re.sub('[`$"\u201c-\u201e]', r"`\g<0>", text).replace("\n", "`n").replace("##[", "##`[")
        return '"' + "".join(one if one.isprintable() else f"`u{{{ord(one):x}}}" for one in text) + '"'


shell = PowerShell() if sys.platform == "win32" else Posix()
