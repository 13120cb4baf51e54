"""The page of 10,000 cases with 500 failures, beside that of 100 with 5: its size, and the time to use it.

Run `python benchmarks/page.py`. It needs Chromium on PATH. Times are CPU time: of pytest, the least of three
runs; in the browser, of the page's main thread, the least of five visits.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

SUBJECT = """
def f(n):
    shift = SHIFT * (n % 20 == 0)
    return {"children": [{"id": f"n{i}", "x": n + i, "y": 30 * i + shift} for i in range(20)]}
"""


def pytest_seconds(folder: Path, *args: str) -> float:
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "--traceeval-allow-ci", *args]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def write_page(folder: Path, cases: int) -> dict[str, float]:
    suite = folder / "cases"
    suite.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (suite / "traceeval.toml").write_text('repeat = 1\nsubjects.it.python = "subject:f"\n')
    (suite / "all.json").write_text(json.dumps([{"id": f"case-{n:05}", "input": n} for n in range(cases)]))
    (suite / "subject.py").write_text(SUBJECT.replace("SHIFT", "0"))
    pytest_seconds(folder, "--snapshot-update")
    (suite / "subject.py").write_text(SUBJECT.replace("SHIFT", "7"))
    turns = [(pytest_seconds(folder), pytest_seconds(folder, "--traceeval-html=page.html")) for _ in range(3)]
    without, with_page = map(min, zip(*turns, strict=True))
    return {
        "pytest, s": without,
        "pytest with the page, s": with_page,
        "size, kB": (folder / "page.html").stat().st_size / 1000,
    }


def use_page(browser, path: Path, cases: int) -> dict[str, float]:
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    steps = {
        "open, ms": (lambda: page.goto(path.as_uri()), f"#list h2:has-text('change{cases // 20}')"),
        "search, ms": (lambda: page.fill("#search", "case-00040"), "#shown:has-text('1 of')"),
        "open a case, ms": (lambda: page.keyboard.press("Enter"), ".differences"),
    }
    times, spent = {}, 0.0
    for name, (act, shown) in steps.items():
        act()
        page.wait_for_selector(shown)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
        times[name], spent = 1000 * (metrics["TaskDuration"] - spent), metrics["TaskDuration"]
    page.close()
    return times


def main() -> None:
    columns = {}
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for cases in (100, 10_000):
            folder = Path(temporary, str(cases))
            written = write_page(folder, cases)
            visits = [use_page(browser, folder / "page.html", cases) for _ in range(5)]
            columns[cases] = written | {name: min(visit[name] for visit in visits) for name in visits[0]}
    print(f"{'':<26}{'100 cases':>12}{'10,000 cases':>14}{'ratio':>8}")
    for name, small in columns[100].items():
        large = columns[10_000][name]
        print(f"{name:<26}{small:>12,.1f}{large:>14,.1f}{large / small:>8.1f}")


if __name__ == "__main__":
    main()
