"""dagre, in one long-lived Node process."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict

from ...errors import Unsupported
from .sketch import Placement, Sketch


class Dagre:
    """Lays a sketch out with dagre, in one long-lived Node process."""

    def __init__(self, command: Sequence[str]) -> None:
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._read()

    def __call__(self, sketch: Sketch) -> Placement:
        if sketch.routing == "SPLINES":
            raise Unsupported("dagre draws no splines")
        for link in sketch.links:
            if sketch.shapes[link.source].holds or sketch.shapes[link.target].holds:
                raise Unsupported(f"dagre cannot end an edge at a parent, as edge {link.id} does")
        assert self._node.stdin
        self._node.stdin.write(json.dumps({"input": asdict(sketch)}).encode() + b"\n")
        self._node.stdin.flush()
        reply = json.loads(self._read())
        if "error" in reply:
            raise RuntimeError(f"dagre: {reply['error']}")
        return Placement(**reply["output"])

    def _read(self) -> bytes:
        assert self._node.stdout
        # If Node has gone, it has said why on the stderr that this process shares with it.
        line: bytes = self._node.stdout.readline() or sys.exit(self._node.wait() or 1)
        return line
