"""`traceeval why` on real diffs: two releases of sqlparse, and the boundary-order candidate."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.doc_blocks import follow, text_of
from tests.project import CHECKOUT
from tests.releases import release
from tests.versions.repository import edit
from tests.why.asking import why

FORMAT_ALL = (
    "import json, subject; print(json.dumps({k: subject.run(v) for k, v in json.loads(input()).items()}))"
)


def install(project, version):
    shutil.rmtree(project.path / "sqlparse", ignore_errors=True)
    source = release(f"sqlparse=={version}") / "sqlparse"
    shutil.copytree(source, project.path / "sqlparse", ignore=shutil.ignore_patterns("__pycache__"))


def formatted(project):
    """Each case's output, from a plain Python that knows nothing of the gate."""
    cases = map(json.loads, (project.path / "cases/sql/queries.jsonl").read_text().splitlines())
    done = subprocess.run(
        [sys.executable, "-BSc", FORMAT_ALL],
        input=json.dumps({f"queries/{case['id']}": case["input"] for case in cases}),
        env={"PYTHONPATH": f"{project.path}:{project.path}/cases/sql"},
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def patch_of(repo, hunks):
    """The hunks of git's own diff that hold these lines."""
    patch = ""
    for file in dict.fromkeys(hunk["file"] for hunk in hunks):
        head, *parts = re.split(r"(?m)^(?=@@ )", repo.git("diff", "-U0", "HEAD~1", "HEAD", "--", file) + "\n")
        starts = {hunk["start"] for hunk in hunks if hunk["file"] == file}
        for part in parts:
            start, lines = (int(one or 1) for one in re.search(r"\+(\d+)(?:,(\d+))?", part).groups())
            if starts & {start, *range(start, start + lines)}:
                head += part
        patch += head
    return patch


@pytest.mark.slow
def test_the_guide_holds_and_git_apply_confirms_each_cause_in_sqlparse(project, repo, tmp_path):
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    for version in ("0.5.0", "0.5.3"):
        install(project, version)
        repo.commit()
    follow(project, text_of("why.md"))
    repo.git("checkout", "HEAD~1", "--", "sqlparse")
    old = formatted(project)
    repo.git("checkout", "HEAD", "--", "sqlparse")
    new = formatted(project)
    report = json.loads((project.path / "why.json").read_text())
    assert (report["hunks"], report["unexplained"]) == (36, [])
    explained = [case["key"] for cause in report["causes"] for case in cause["cases"]]
    assert sorted(explained) == sorted(key for key in old if old[key] != new[key])
    for cause in report["causes"]:
        (tmp_path / "cause.patch").write_text(patch_of(repo, cause["hunks"]))
        repo.git("apply", "--reverse", "--unidiff-zero", tmp_path / "cause.patch")
        undone = formatted(project)
        assert all(undone[case["key"]] == old[case["key"]] for case in cause["cases"])
        repo.git("checkout", "HEAD", "--", "sqlparse")


@pytest.mark.slow
def test_a_leak_into_sparse40_is_named_among_the_candidates_real_changes(project, repo):
    layouts = CHECKOUT / "pytest_traceeval/reference/layouts"
    shutil.copytree(layouts, project.path / "engine", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(layouts / "scc.py", project.path / "engine/current.py")
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    for name in ("sparse40", "ring", "two-container", "opposing-parents", "three-parent"):
        project.write(f"cases/s/{name}.json", (CHECKOUT / f"cases/boundary-order/{name}.json").read_bytes())
    project.write(
        "cases/s/traceeval.toml",
        """
        kind = "layout"
        repeat = 1
        scope = { when = "cross-boundary", new_fields = ["$.diagnostics"] }
        subjects.engine.python = "engine.current:layout"
        """,
    )
    repo.commit()
    shutil.copy(layouts / "boundary_order.py", project.path / "engine/current.py")
    planted = "    return sorted(rank, key=mean_row, reverse=len(arcs) > 20)"
    edit(project, "engine/ranking.py", "    return sorted(rank, key=mean_row)", planted)
    line = (project.path / "engine/ranking.py").read_text().splitlines().index(planted) + 1
    answer = why()
    leaks = {place: keys for place, keys in answer.causes.items() if any("!" in key for key in keys)}
    assert (answer.ret, leaks) == (0, {f"ranking.py:{line}": ["sparse40!"]})
    assert any("two-container" in keys and "current.py" in place for place, keys in answer.causes.items())
