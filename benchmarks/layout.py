"""What judging a layout costs: beside elkjs making it, and as the graph grows.

    python benchmarks/layout.py [FOLDER]

FOLDER holds the Ptolemy II diagrams, as `graphs/` and `elkjs-0.13.0/`. Without it only growth is measured.
"""

import json
import math
import subprocess
import sys
import time
from pathlib import Path

import psutil

from pytest_traceeval.layout.drawing.metrics import read_drawing
from pytest_traceeval.layout.engines import engine_subject
from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.judging import judge
from pytest_traceeval.layout.observing import Observed
from pytest_traceeval.layout.table import Table

ROUNDS = 3


def judging_time(given, drawn):
    """The CPU time to read both graphs, take every metric and run every check."""
    start = time.process_time()
    seen = Observed(Table(), read_graph(given), read_drawing(drawn))
    assert seen.metrics["nodes"].value and not list(judge(seen))
    return time.process_time() - start


def beside_elkjs(folder):
    files = sorted((folder / "graphs").glob("*/*.json"))
    command, pipe = engine_subject({"engine": "elkjs"})["server"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parent) as server:
        process = psutil.Process(server.pid)
        # A test session sees the first pass. By the second, Node has compiled elkjs.
        for name in ("first pass", "second pass"):
            start, judging, same = sum(process.cpu_times()[:2]), 0, 0
            for file in files:
                given = json.loads(file.read_bytes())
                server.stdin.write(json.dumps({"input": given}).encode() + b"\n")
                server.stdin.flush()
                drawn = json.loads(server.stdout.readline())["output"]
                judging += judging_time(given, drawn)
                same += drawn == json.loads(
                    (folder / "elkjs-0.13.0" / file.parent.name / file.name).read_bytes()
                )
            making = sum(process.cpu_times()[:2]) - start
            ratio = f"ratio {judging / making:.3f} (target: under 0.1)"
            print(f"{name}: elkjs {making:.2f} s, judge {judging:.2f} s: {ratio}")
    print(f"elkjs reproduces {same} of {len(files)} stored layouts")


def lattice(edges):
    """Columns of nodes, each joined to two in the next by labelled Z routes that cross and share lanes."""
    side = math.isqrt(edges // 2) + 2
    children, links = [], []
    for column in range(side):
        for row in range(side):
            x, y = column * 200, row * 100
            children.append({"id": f"{column}/{row}", "x": x, "y": y, "width": 60, "height": 40})
            for to, lane, level in ((row + 1, 100, 30), (row - 1, 130, 10)):
                if column + 1 < side and 0 <= to < side and len(links) < edges:
                    corners = (60, y + level), (lane, y + level), (lane, to * 100 + 20), (200, to * 100 + 20)
                    start, *bends, end = ({"x": x + along, "y": down} for along, down in corners)
                    label = {"text": "t", "x": x + 62, "y": y + level - 6, "width": 20, "height": 5}
                    ends = {"sources": [f"{column}/{row}"], "targets": [f"{column + 1}/{to}"]}
                    section = {"startPoint": start, "bendPoints": bends, "endPoint": end}
                    links.append({"id": f"e{len(links)}", **ends, "labels": [label], "sections": [section]})
    assert len(links) == edges
    return {"id": "root", "width": side * 200, "height": side * 100, "children": children, "edges": links}


def growth():
    before = None
    for edges in (50, 500, 5_000, 50_000):
        graph, calls = lattice(edges), max(1, 5_000 // edges)
        seconds = min(sum(judging_time(graph, graph) for _ in range(calls)) / calls for _ in range(ROUNDS))
        ratio = f": ratio {seconds / before:.1f} (target: under 15)" if before else ""
        print(f"{edges:>6,} edges {seconds:7.3f} s{ratio}")
        before = seconds


if __name__ == "__main__":
    if sys.argv[1:]:
        beside_elkjs(Path(sys.argv[1]))
    growth()
