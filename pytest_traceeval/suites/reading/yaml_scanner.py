"""ruamel.yaml's scanner with two fixes: speed on deeply nested lines, and tabs wherever YAML allows them."""

import re
from collections.abc import Callable
from typing import Any

from ruamel.yaml.scanner import Scanner

_LONGEST_KEY = 1024
_INDENTING_TAB = re.compile(r"(?:^|(?<=\r))\ufeff?( *)\t[ \t]*+(?=[^\r\n#])", re.MULTILINE)
# The steps of the scanner in which white space only separates. In the others, a tab is a part of some text.
_SEPARATING = (
    "scan_to_next_token",
    "scan_plain_spaces",
    "scan_tag",
    "scan_directive",
    "scan_block_scalar_indicators",
    "scan_block_scalar_ignored_line",
)


class _Scanner(Scanner):
    """Checks only the oldest open bracket. The library checks all for each token, which is quadratic.

    Any bracket may start a key. They are kept oldest first, so if the first is not stale, none is.
    """

    def next_possible_simple_key(self) -> Any:
        return next((key.token_number for key in self.possible_simple_keys.values()), None)

    def stale_possible_simple_keys(self) -> None:
        key, at = next(iter(self.possible_simple_keys.values()), None), self.reader
        if key and (key.line != at.line or at.index - key.index > _LONGEST_KEY):
            super().stale_possible_simple_keys()


def scanner_for(text: str) -> type[Scanner]:
    """Return the class of scanner to read this text with."""
    if "\t" not in text:
        return _Scanner
    # The column of each tab that has only spaces before it on its line, and something after it.
    columns = {match.end(1): len(match[1]) for match in _INDENTING_TAB.finditer(text)}

    def with_tabs_as_spaces(step: Callable[..., Any]) -> Callable[..., Any]:
        def scan(self: Any, *arguments: Any) -> Any:
            reader, peek = self.reader, self.reader.peek

            def peek_space(ahead: int = 0) -> str:
                character: str = peek(ahead)
                if character != "\t":
                    return character
                column = columns.get(reader.index + ahead)
                indents = column is not None and column <= self.indent and not self.flow_level
                return character if indents else " "

            reader.peek = peek_space
            try:
                return step(self, *arguments)
            finally:
                reader.peek = peek

        return scan

    steps = {name: with_tabs_as_spaces(getattr(Scanner, name)) for name in _SEPARATING}
    return type("TabScanner", (_Scanner,), steps)
