"""A subject server for one engine: `python -m pytest_traceeval.layout.engines ENGINE OPTIONS`."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from ...errors import Unsupported
from .dagre import Dagre
from .dot import Dot
from .sketch import Engine, lay_out

NOT_INSTALLED = 127


def _require(program: str, remedy: str) -> None:
    if shutil.which(program) is None:
        print(f"`{program}` is not on the PATH. {remedy}", file=sys.stderr)
        sys.exit(NOT_INSTALLED)


def _answer(engine: Engine, line: bytes) -> dict[str, Any]:
    try:
        return {"output": lay_out(json.loads(line)["input"], engine)}
    except Unsupported as error:
        return {"unsupported": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def main(name: str, options: str) -> None:
    """Serve the named engine. `options` is its settings as JSON."""
    engine: Engine
    if name == "dot":
        _require("dot", "Install Graphviz: `apt install graphviz`, or `brew install graphviz`.")
        engine = Dot(json.loads(options))
    else:
        _require("node", f"{name} runs on Node.js; install it from https://nodejs.org.")
        command = ["node", str(Path(__file__).with_name(f"{name}.mjs")), options]
        if name == "elkjs":
            os.execvp("node", command)
        engine = Dagre(command)
    for line in sys.stdin.buffer:
        print(json.dumps(_answer(engine, line)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
