"""Outputs that were recorded elsewhere, one file a case."""

import os

from ..values.reading import Unreadable, parse, read_text
from .answer import Answer, Calls, Request
from .process.native import native
from .spec import Launch


class Recorded:
    """A subject that is never called: each case's output is read from a file."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def call(self, request: Request, repeat: int) -> Calls:
        """Read the case's output, once whatever `repeat` is."""
        return Calls(((self._read(request.key),),))

    def close(self) -> None:
        """Do nothing: it has no process."""

    def _read(self, key: str) -> Answer:
        launch = self._launch
        name = str(launch.spec.outputs).replace("{key}", key)
        if ".." in key.split("/"):
            return Answer("unstarted", message=f"the key {key!r} leads out of the folder of recorded outputs")
        if not os.path.isfile(path := launch.folder / native(name)):
            return Answer("unstarted", message=f"there is no recorded output {name}")
        try:
            text = read_text(path, launch.limits.output_bytes)
            return Answer("output", parse(text, max_nesting=launch.limits.nesting))
        except Unreadable as error:
            return Answer("invalid", message=error.at(name), path="$")
