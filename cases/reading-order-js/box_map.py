"""The map that the suite beside this one draws."""

import runpy
from pathlib import Path

kind = runpy.run_path(str(Path(__file__).parents[1] / "reading-order" / "box_map.py"))["kind"]
