"""The text-files guide's suite of jq tests beside a shell loop, and approving ten times as many spans.

python -m benchmarks.spans [--rounds N]

The ratios are of CPU time, children included.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.speed.timing import OURS, Job
from tests.doc_blocks import examples

_CALLS = 300
_LOOP = """
while read -r program && read -r input && read -r expected && read -r blank; do
  [ "$(printf %s "$input" | jq -c "$program")" = "$expected" ] || exit 1
done < a.test
"""


def _project(folder: Path, settings: str, text: str) -> Path:
    folder.mkdir()
    (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
    (folder / "traceeval.toml").write_text(f'repeat = 1\nfiles = "a.test"\n{settings}', encoding="utf-8")
    (folder / "a.test").write_text(text, encoding="utf-8")
    return folder


def _loop(folder: Path) -> float:
    before = os.times()
    subprocess.run(["sh", "-c", _LOOP], cwd=folder, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def _approve(folder: Path, cases: int) -> float:
    settings = examples("text-files.md", "toml")[2] + 'subjects.a.python = "builtins:str.upper"'
    _project(folder, settings, "".join(f"select {number};\nold;\n\n" for number in range(cases)))
    cost = Job(folder, (*OURS, "--snapshot-update", "--traceeval-reason=new")).run()
    assert (folder / "a.test").read_text(encoding="utf-8").count("SELECT") == cases
    return cost.cpu


def _tell(what: str, pairs: list[tuple[float, float]], target: int) -> None:
    ours, theirs = map(median, zip(*pairs, strict=True))
    verdict = "met" if ours / theirs <= target else "MISSED"
    print(
        f"{what}: {ours:.1f} s / {theirs:.1f} s = {ours / theirs:.2f} (at most {target}: {verdict})",
        flush=True,
    )


def main() -> None:
    """Measure both ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as scratch:
        text = "".join(f"map(. + {number})\n[1]\n[{number + 1}]\n\n" for number in range(_CALLS))
        job = Job(_project(Path(scratch, "jq"), examples("text-files.md", "toml")[3], text), OURS)
        job.run("--collect-only")
        _tell(f"{_CALLS} jq calls, to a shell loop", [(job.run().cpu, _loop(job.folder)) for _ in rounds], 2)
        pairs = [
            (_approve(Path(scratch, f"a{n}"), 10_000), _approve(Path(scratch, f"b{n}"), 1000)) for n in rounds
        ]
        _tell("approving 10,000 spans, to 1,000", pairs, 12)


if __name__ == "__main__":
    main()
