"""Prints how elkjs, dagre and dot fare on the boundary-order suite, as a Markdown table.

Usage: python benchmarks/engines.py [ENGINE ...]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SUITE = Path("cases/boundary-order")
ENGINES = ("elkjs", "dagre", "dot")
OF_THE_CANDIDATE = {"layout-hint", "layout-regression", "scope-leakage", "unapproved-change"}
"""Findings that say only that an engine is not the reference engine, or does not report hints."""


def failures(engine: str) -> dict[str, list[str]]:
    """Returns the names of each case's failing findings, from a run on a copy of the suite."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        for part in (SUITE, Path("snapshots/boundary-order")):
            shutil.copytree(CHECKOUT / part, project / part)
        (project / "node_modules").symlink_to(CHECKOUT / "node_modules")
        (project / "pytest.ini").write_text("[pytest]\n")
        flags = [f"--traceeval-subject={engine}", "--traceeval-json=report.json", "--traceeval-repeat=2"]
        command = [sys.executable, "-m", "pytest", str(SUITE), *flags]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        cases = json.loads((project / "report.json").read_text())["cases"]
    found = {case["key"]: {each["name"] for each in case["findings"] if each["fails"]} for case in cases}
    if all("subject-crash" in names or "subject-error" in names for names in found.values()):
        sys.exit(f"{engine} did not run:\n" + "\n".join(done.stdout.splitlines()[:30]))
    return {key: sorted(names - OF_THE_CANDIDATE) for key, names in found.items()}


def main(engines: list[str]) -> None:
    """Prints the table."""
    columns = [failures(engine) for engine in engines]
    print(f"| Fixture | {' | '.join(engines)} |\n|---|{'---|' * len(engines)}")
    for key in columns[0]:
        cells = (
            ", ".join(name.removeprefix("layout-") for name in column[key]) or "ok" for column in columns
        )
        print(f"| `{key}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:] or list(ENGINES))
