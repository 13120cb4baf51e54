"""Each limit from both sides, by every way that a value comes in or goes out."""

import json
import tomllib

import pytest

from pytest_traceeval.values.limits import Limits
from tests.doc_blocks import examples
from tests.project import PYTHON

SUBJECT = """
import json, sys

def f(x):
    return json.loads(x)

if sys.argv[1:] == ["command"]:
    sys.stdout.write(json.load(sys.stdin))
elif sys.argv[1:] == ["server"]:
    for line in sys.stdin:
        print('{"output":%s}' % json.loads(line)["input"], flush=True)
"""
SORTS = {
    "python": 'python = "subject:f"',
    "command": f'command = [{PYTHON}, "-S", "subject.py", "command"]',
    "server": f'server = [{PYTHON}, "-S", "subject.py", "server"]',
    "recorded": 'outputs = "out/{key}.json"',
}
AROUND = len('{"output":}')


def nested(depth, leaf="1"):
    return "[" * depth + leaf + "]" * depth


def echoing(project, sort, outputs, limits=""):
    """A suite whose subject answers each case with this JSON text."""
    settings = f"repeat = 1\nsnapshot = false\n[limits]\n{limits}\n[subjects.c]\n{SORTS[sort]}\n"
    project.write(f"cases/{sort}/traceeval.toml", settings)
    project.write(f"cases/{sort}/subject.py", SUBJECT)
    for name, text in outputs.items():
        project.write(f"cases/{sort}/{sort}-{name}.json", {"input": text})
        if sort == "recorded":
            project.write(f"cases/{sort}/out/{sort}-{name}.json", text)


def test_the_documented_limits_are_the_defaults():
    (table,) = examples("limits.md", "toml")
    assert tomllib.loads(table)["limits"] == vars(Limits())


def test_the_documented_yaml_cases_pass(project):
    project.suite(files={"c.yaml": examples("limits.md", "yaml")[0]})
    assert list(project.run().outcomes.values()) == ["passed"] * 4


@pytest.mark.parametrize("setting", ["nesting = 1001", "nesting = 0", 'file_bytes = "1 MB"', "depth = 3"])
def test_a_limit_that_cannot_be_kept_is_refused_with_its_line(project, setting):
    project.suite(files={"a.json": {"input": 1}}, settings=f"[limits]\n{setting}")
    run = project.run()
    assert run.ret == 4
    assert f"traceeval.toml:3: limits.{setting.split()[0]}" in run.out


@pytest.mark.parametrize("nesting", [3, 500])
def test_a_case_file_of_each_format_is_read_up_to_its_limits_and_no_further(project, nesting):
    def case(depth, size=0):
        return f'{{"id": "a", "input": {nested(depth - 1)}, "expected": 1}}'.ljust(size)

    texts = {"deep": case(nesting), "large": case(2, 2000), "too-deep": case(nesting + 1)}
    texts["too-large"] = case(2, 2001)
    files = {f"{end}/{name}.{end}": texts[name] for name in texts for end in ("json", "jsonl", "yaml")}
    project.suite("return 1", files, f"[limits]\nfile_bytes = 2000\nnesting = {nesting}")
    run = project.run()
    assert len(run.cases) == len(files)
    assert run.failing == {key: ["invalid-case"] for key in run.cases if "too-" in key}
    for key in run.failing:
        limit = f"{nesting} levels" if "deep" in key else "2,000"
        assert f"the limit of {limit}; see [limits]" in run.finding(key, "invalid-case")["message"]


def test_a_file_past_the_default_size_is_refused_unread(project):
    project.suite(files={"huge.json": "", "huge-lines.jsonl": "", "huge-yaml.yaml": ""})
    for path in project.path.glob("cases/s/huge*"):
        with path.open("wb") as file:
            file.truncate(2**36)
    run = project.run()
    assert ["over the limit" in run.finding(key, "invalid-case")["message"] for key in run.cases] == [
        True
    ] * 3


@pytest.mark.parametrize(
    "args", [[], ["--traceeval-in-process", "cases/python"]], ids=["apart", "in process"]
)
def test_an_output_of_each_sort_of_subject_is_taken_up_to_its_limits_and_no_further(project, args):
    for sort in SORTS:
        room = 2000 - 2 - (AROUND if sort in ("python", "server") else 0)
        outputs = {"deep": nested(7), "too-deep": nested(8), "too-large": json.dumps("x" * (room + 1))}
        outputs |= {"too-large-by-far": json.dumps("x" * 200_000), "wide": json.dumps("x" * room)}
        echoing(project, sort, outputs, "nesting = 7\noutput_bytes = 2000")
    run = project.run(*args)
    assert len(run.cases) == (5 if args else 20)
    assert run.failing == {key: ["invalid-output"] for key in run.cases if "too-" in key}
    for key in run.failing:
        message = run.finding(key, "invalid-output")["message"]
        assert ("limit of 2,000" if "large" in key else "nests deeper than the limit") in message
        assert "[limits]" in message
        assert "8 levels" not in message


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("nesting", [500, 1000])
def test_each_sort_of_subject_may_nest_to_the_limit(project, nesting):
    for sort in SORTS:
        outputs = {"deep": nested(nesting), "too-deep": nested(nesting + 1)}
        if sort != "python":
            outputs["too-deep-by-far"] = nested(200_000)
        echoing(project, sort, outputs, f"nesting = {nesting}")
    run = project.run(process=True)
    assert len(run.cases) == 11
    assert run.failing == {key: ["invalid-output"] for key in run.cases if "too-" in key}


@pytest.mark.parametrize("sort", ["command", "server"])
def test_a_subject_that_writes_for_ever_is_stopped_at_the_limit(project, sort):
    subject = f'[subjects.c]\n{sort} = ["cat", "/dev/zero"]'
    project.write("cases/s/traceeval.toml", f"repeat = 1\nlimits.output_bytes = 100_000\n{subject}")
    project.write("cases/s/a.json", {"input": 1, "error": True})
    assert project.run().failing == {"a": ["invalid-output"]}


def test_a_checked_value_is_taken_up_to_the_default_nesting(project):
    tests = """
        import json, pytest

        @pytest.mark.parametrize("depth", [500, 501])
        def test_it(traceeval, depth):
            traceeval.check_call(json.loads, "[" * depth + "]" * depth)
    """
    project.write("test_it.py", tests)
    assert project.run("--snapshot-update").failing == {"test_it.py::test_it[501]": ["invalid-output"]}


DEEP_SUBJECT = """
leaf = {"n": %s, "drop": __import__("os").urandom(4).hex(), "when": "2020-01-01T00:00:00Z"}
if isinstance(x, list):
    return x
for level in range(%d):
    leaf = [leaf] if level %% 2 else {"id": "i", "a": leaf}
return leaf
"""
DEEP_SETTINGS = """
ignore = ["$..drop"]
scrub = [{ path = "$..when", match = "timestamp" }, { match = "uuid" }]
noise = 1e-9
tolerance = 1e-9
limits.nesting = %d
"""


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("nesting", [500, 1000])
def test_values_at_the_limit_are_stored_compared_reported_and_reviewed(project, nesting):
    def run(*args):
        done = project.run(
            *args,
            "--traceeval-markdown=report.md",
            "--junitxml=junit.xml",
            "--traceeval-html=page.html",
            process=True,
        )
        assert "RecursionError" not in done.out
        assert len(done.cases) == 3, done.out
        return done

    deep = nested(nesting - 1)
    files = {"made.json": {"input": 0}}
    files["input.json"] = f'{{"input": {deep}, "settle": true}}'
    files["expected.yaml"] = f"input: {deep}\nexpected: {nested(nesting - 1, '1.0000000001')}"
    project.suite(DEEP_SUBJECT % (1, nesting - 1), files, DEEP_SETTINGS % nesting)
    assert run("--snapshot-update", "--traceeval-freeze=run01", "-n", "2").ret == 0
    stored = project.tree()["s/approved/made.json"].decode()
    assert (stored.count('"a"'), "<timestamp-1>" in stored, "drop" in stored) == (nesting // 2, True, False)

    project.subject(DEEP_SUBJECT % (2, nesting - 1))
    leaked = run("--traceeval-scope=path:$..when", "--traceeval-against=run01", "--traceeval-in-process")
    assert leaked.failing == {"made": ["scope-leakage"]}
    changed = run("--traceeval-scope=path:$..n", "--traceeval-pending=pending", "-vv")
    assert changed.failing == {"made": ["unapproved-change"]}
    finding = changed.finding("made", "unapproved-change")
    assert finding["paths"] == ["$" + ".a[?@.id=='i']" * (nesting // 2 - 1) + ".a.n"]
    assert "1 -> 2" in changed.out

    review = project.traceeval("review", "--from=pending", "--accept=*", "--reason=meant")
    assert review.returncode == 0, review.stderr
    assert project.tree()["s/approved/made.json"].decode() == stored.replace('"n": 1', '"n": 2')


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("nesting", [500, 1000])
def test_a_layout_graph_may_nest_to_the_limit(project, nesting):
    def graph(levels):
        box = '{{"id": "n{0}", "x": 1, "y": 1, "width": {1}, "height": {1}, "children": ['
        return "".join(box.format(n, 2 * (levels - n)) for n in range(levels)) + "]}" * levels

    files = {"deep.json": graph(nesting // 2), "too-deep.json": graph(nesting // 2 + 1)}
    project.suite(files=files, settings=f'kind = "layout"\nlimits.nesting = {nesting}')
    run = project.run("--snapshot-update", "--traceeval-html=page.html", process=True)
    assert (run.outcomes["deep"], run.failing) == ("passed", {"too-deep": ["invalid-case"]})
