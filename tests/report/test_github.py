import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from pytest_traceeval.gate.results import SuiteOutcome
from pytest_traceeval.report.github import job_summary
from pytest_traceeval.report.session import Session
from tests.project import CHECKOUT
from tests.report import hostile

RECIPES = re.findall("```yaml\n(.*?)```", (CHECKOUT / "docs/guides/ci.md").read_text(), re.DOTALL)


@pytest.fixture
def summary(project, monkeypatch):
    """On GitHub, with the project in a folder of the repository."""
    path = project.path / "summary.md"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    return path


def commands(out):
    """As the runner reads them: the name, the properties and the message."""
    found = []
    for line in re.split("[\r\n]", out):
        if match := re.fullmatch(r"\s*::([\w-]+) ?(.*?)::(.*)", line):
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], {key: unquote(value) for key, value in pairs}, unquote(match[3])))
    return found


def test_each_failing_case_is_annotated_on_its_line_leaks_first(project, summary):
    lines = ['{"id": "fine", "input": 0}', '{"id": "meant", "input": 1}', "", '{"id": "leaks", "input": 2}']
    project.suite(files={"a,b.jsonl": "\n".join(lines)})
    assert commands(project.approve().out) == []
    project.subject("return -x")
    found = commands(project.run("--traceeval-scope=*/meant").out)
    file = f"{project.path.name}/cases/s/a,b.jsonl"
    assert [(name, properties) for name, properties, _ in found] == [
        ("error", {"file": file, "line": "4", "title": "scope-leakage in s/a,b/leaks"}),
        ("error", {"file": file, "line": "2", "title": "unapproved-change in s/a,b/meant"}),
    ]
    assert "\n  $   2 -> -2\n" in found[0][2]
    assert re.findall("(?m)^# traceeval: (.*)", summary.read_text()) == ["passed", "failed"]


def test_a_suites_finding_and_a_case_outside_the_workspace_go_on_the_settings(project, summary, monkeypatch):
    project.suite(settings='root = "../../data"')
    project.write("data/c.json", [{"id": "a", "input": 1}, {"id": "b", "input": 2}])
    project.approve()
    project.write("data/c.json", [{"id": "a", "input": 3}])
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.path / "cases"))
    assert [(one["file"], one["title"]) for _, one, _ in commands(project.run().out)] == [
        ("s/traceeval.toml", "unused-snapshot in s"),
        ("s/traceeval.toml", "input-changed in s/c/a"),
    ]


def test_a_refused_update_is_annotated(project, summary, monkeypatch):
    project.suite(files={"c.json": [{"id": "a", "input": 1}]})
    project.approve()
    project.subject("return -x")
    ((_, properties, message),) = commands(project.run("--snapshot-update").out)
    assert properties["title"] == "refused update in s" and "--traceeval-reason" in message


def test_a_flood_of_failures_stays_within_githubs_limits(project, summary):
    cases = [{"id": f"n{n}", "input": n, "expected": ""} for n in range(40)]
    project.suite("return ('é' * 400 + '\\n') * 60", {"c.json": cases})
    *errors, last = commands(project.run("--tb=no").out)
    assert len(errors) == 10 and all(len(message) <= 4096 for _, _, message in errors)
    assert last[:2] == ("warning", {"title": "traceeval: 30 more failures"})
    assert summary.stat().st_size <= 250_000
    assert "| expected-mismatch | fails | 40 |" in summary.read_text()
    assert "more findings are in" in summary.read_text()


def test_a_summary_that_is_too_long_without_any_finding_is_cut_and_says_so():
    text = job_summary(Session([SuiteOutcome("s", summary=["é" * 99] * 9000)], []))
    assert len(text.encode()) <= 250_000
    assert text.startswith("# traceeval: passed") and text.endswith("in the JSON and HTML reports.\n")


def test_users_text_stays_text_in_the_terminal_the_annotations_and_the_summary(project, summary):
    hostile.plant(project)
    summary.write_text("")
    out = project.run("-vv", "-rA", "--color=no").out
    assert not re.search("[\x00-\x09\x0b-\x1f\u2028\u202e]", out)
    titles = sorted(properties.get("title", message) for _, properties, message in commands(out))
    assert titles == sorted(f"own, unapproved-change in s/c/{text}" for text in hostile.SHOWN)

    blocks = MarkdownIt("commonmark").enable("table").parse(summary.read_text())
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    assert not {"html_block", "html_inline", "link_open", "image", "code_inline"} & {t.type for t in tokens}
    assert sum(token.type == "fence" for token in tokens) == 2 * len(hostile.TEXTS)
    words = "".join(token.content for token in tokens if token.type == "text")
    assert all(f"in c/{text}" in words for text in hostile.SHOWN)


def test_users_text_is_not_the_older_form_of_a_command_which_counts_anywhere_in_a_line(project, summary):
    hostile.plant(project, ["x ##[error]forged"])
    out = project.run("-vv", "-rA").out
    assert "forged" in out and "##[" not in out


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_our_workflow_and_the_recipes_pass_actionlint(tmp_path):
    files = list((CHECKOUT / ".github/workflows").iterdir())
    for number, recipe in enumerate(recipe for recipe in RECIPES if "runs-on" in recipe):
        files.append(tmp_path / f"{number}.yml")
        files[-1].write_text(recipe)
    done = subprocess.run(["actionlint", *files], capture_output=True, text=True, check=False)
    assert (len(files), done.returncode, done.stdout) == (5, 0, "")


def script_of(recipe):
    parsed = YAML(typ="safe").load(recipe)
    steps = [step.get("run", "") for job in parsed.get("jobs", {}).values() for step in job["steps"]]
    return [line for line in steps or parsed["gate"]["script"] if line and not line.startswith("pip ")]


@pytest.fixture
def shell(project):
    """Runs a command on a branch whose snapshot was edited by hand to match its subject."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    names = {"BASE": "origin/main", "CI_DEFAULT_BRANCH": "main", "CI": "true"}
    # Importing hypothesis would take most of each session's time.
    names["PYTEST_ADDOPTS"] = f"{os.environ['PYTEST_ADDOPTS']} -p no:hypothesispytest"

    def run(line, **more):
        env = os.environ | names | {"PATH": path, **more}
        return subprocess.run(line, shell=True, cwd=project.path, env=env, capture_output=True, text=True)

    project.suite("return 'old'", {"c.json": [{"id": "a", "input": 1}]})
    project.approve("--traceeval-in-process")
    commit = "git add -A && git -c user.name=t -c user.email=t@example.org commit -qm"
    run(f"git init -qb main && {commit} base")
    run("git remote add origin . && git fetch -q && git switch -qc work")
    project.subject("return 'edited'")
    snapshot = project.path / "snapshots/s/approved/c/a.json"
    snapshot.write_text(snapshot.read_text().replace('"old"', '"edited"'))
    assert run(f"{commit} edit").returncode == 0
    return run


def base_in(recipe, event, commit):
    """The recipe's BASE, by GitHub's rules for expressions, which here are Python's."""
    # A pull request's event has a `before` too, which is its own last commit.
    github = SimpleNamespace(
        base_ref="main" if event == "pull_request" else "",
        event=SimpleNamespace(
            merge_group=SimpleNamespace(base_sha=commit if event == "merge_group" else None),
            before={"push": commit, "pull_request": "HEAD"}.get(event),
        ),
    )
    parsed = YAML(typ="safe").load(recipe)
    assert event in parsed["on"]
    expression = parsed["env"]["BASE"][3:-2].replace("&&", "and").replace("||", "or")
    return eval(expression, {"github": github, "format": str.format})


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    "event", ["pull_request", "merge_group", "push", "gitlab request", "gitlab push", "gitlab manual"]
)
def test_a_recipe_fails_a_hand_edit_and_leaves_a_page(project, shell, event):
    before = shell("git rev-parse main").stdout.strip()
    if "manual" in event:
        before = "0" * 40
    if "push" in event or "manual" in event:
        shell("git branch -f main && git fetch -q")
    if event.startswith("gitlab"):
        target = "main" if "request" in event else ""
        recipe, env = (
            RECIPES[2],
            {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target, "CI_COMMIT_BEFORE_SHA": before},
        )
    else:
        recipe, env = RECIPES[0], {"BASE": base_in(RECIPES[0], event, before)}
        assert base_in(RECIPES[1], event, before) == env["BASE"]
    done = shell(" && ".join(script_of(recipe)), **env)
    assert done.returncode == 1 and "unapproved-change" in done.stdout, done.stdout + done.stderr
    assert "<h1>Failed</h1>" in (project.path / "review/page.html").read_text()
    assert (project.path / "review/pending").is_dir()


@pytest.mark.slow
def test_the_matrix_recipe_runs_each_case_once_and_fails_a_hand_edit(project, shell):
    shard, merge = script_of(RECIPES[1])
    assert 1 in [shell(shard, SHARD=number).returncode for number in "1234"]
    assert shell(merge).returncode == 1
    report = json.loads((project.path / "report.json").read_text())
    assert [case["key"] for case in report["cases"]] == ["c/a"]
    found = [finding for part in (*report["suites"], *report["cases"]) for finding in part["findings"]]
    assert {finding["name"] for finding in found if finding["fails"]} == {"unapproved-change"}
