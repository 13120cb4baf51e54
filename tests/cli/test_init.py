import shlex
import sys

import pytest

from tests.cli.calling import traceeval
from tests.doc_blocks import examples


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("args", [(), ("my cases/first one",)])
def test_init_writes_a_suite_that_the_printed_command_passes(project, args):
    done = project.traceeval("init", *args)
    assert done.returncode == 0, done.stderr
    program, *words = shlex.split(done.stdout.splitlines()[-1].removeprefix("Next:"))
    run = project.run(*words)
    assert (program, run.ret, set(run.outcomes.values())) == ("pytest", 0, {"passed"})

    [subject] = project.path.rglob("subject.py")
    subject.write_text("def run(text): return text")
    assert set(project.run(*words).outcomes.values()) == {"failed"}


@pytest.mark.parametrize("taken", ["cases/example/subject.py", "cases/example/traceeval.toml", "cases"])
def test_init_overwrites_nothing_and_writes_nothing_when_it_refuses(project, taken):
    project.write(taken, "mine")
    before = project.tree(".")
    done = project.traceeval("init")
    assert (done.returncode, project.tree(".")) == (4, before)
    assert taken in done.stderr
    assert "Traceback" not in done.stderr


def test_init_does_not_write_through_a_dangling_link(project):
    (project.path / "cases/example").mkdir(parents=True)
    (project.path / "cases/example/subject.py").symlink_to("../../elsewhere.py")
    assert project.traceeval("init").returncode == 4
    assert not (project.path / "elsewhere.py").exists()


def start(project, *args):
    """Runs `init`, and then the command that it prints last."""
    done = traceeval("init", *args)
    assert done.ret == 0, done.out
    _, *words = shlex.split(done.out.splitlines()[-1].removeprefix("Next:"))
    run = project.run(*words)
    assert run.ret == 0, run.out
    return run


@pytest.mark.parametrize(
    ("file", "source", "output"),
    [
        ("shop.py", "def f(name): return name.upper()", "TEXT"),
        ("src/shop/__init__.py", "def f(count: int, unit: float, tax=0): return count * unit", 1.5),
    ],
)
def test_a_function_of_the_project_gets_a_first_case_that_fits_its_parameters(project, file, source, output):
    project.write(file, source)
    start(project, "--python", "shop:f")
    assert project.stored(name="example") == {"inputs/first": output}


@pytest.mark.parametrize(
    ("source", "outputs"),
    [
        ("def f(text): return text * 2", {"a": "[1][1]"}),
        ("def f(numbers): return numbers * 2", {"a": [1, 1]}),
        ("def f(path): return len(open(path).read())", {"a.json": 3}),
        ("def f(x: 'pathlib.Path'): return x.name", {"a.json": "a.json"}),
        ("def f(x: bytes): return x.hex()", {"a.json": "5b315d"}),
        ("import typing\ndef f(x: typing.TextIO): return x.read()", {"a.json": "[1]"}),
    ],
)
def test_a_function_is_given_what_its_parameter_asks_for(project, source, outputs):
    project.write("tool.py", source)
    project.write("data/a.json", "[1]")
    start(project, "--python", "tool:f", "--files", "data/*.json")
    assert project.stored(name="example") == outputs


def test_a_command_that_writes_files_is_held_to_them(project):
    project.write("my tools/gen.sh", 'cat "$1" "$1" > twice.txt')
    project.write("specs/one.txt", "zoë\n")
    project.write("specs/draft.txt", "no\n")
    files = "--files", "specs/*.txt", "--files", "!specs/draft*"
    assert list(start(project, "--command", "sh 'my tools/gen.sh' {file}", *files).cases) == ["one.txt"]
    assert "zoë\nzoë\n".encode() in project.tree().values()
    project.write("my tools/gen.sh", 'cat "$1" > twice.txt')
    assert project.run().failing == {"one.txt": ["unapproved-change"]}


def test_a_command_reads_the_projects_files_and_writes_only_in_its_fresh_folder(project):
    project.write("gen.sh", 'echo "$V $1 $2" > "$6"; cat "${2#*=}" "$4/t" >> "$6"')
    for name in ("a.ini", "tpl/t", "build/old", "out.txt"):
        project.write(name, f"{name}\n")
    start(project, "--command", "V=1 sh gen.sh build --config=a.ini -I tpl -o out.txt")
    written = project.tree("snapshots/example/approved/inputs/first~files/files")
    assert written == {"out.txt": b"1 build --config=<suite>/../../a.ini\na.ini\ntpl/t\n"}
    assert (project.path / "out.txt").read_text() == "out.txt\n"
    assert "./absent cannot be run yet" in traceeval("init", "other", "--command", "./absent").out


def test_a_command_without_files_gets_a_first_case(project):
    project.write("hello.sh", "#!/bin/sh\necho hello").chmod(0o755)
    start(project, "--command", "./hello.sh")
    assert b"hello\n" in project.tree().values()


def test_a_module_of_the_project_runs_in_each_folder(project):
    project.write("src/lister.py", "import os; print(os.listdir())")
    project.write("trees/small/leaf", "")
    start(project, "--command", f"{sys.executable} -m lister", "--files", "trees/*")
    assert b"['leaf']\n" in project.tree().values()


@pytest.mark.parametrize(
    ("command", "pattern", "golden"),
    [
        ("tr a-z A-Z", "{file}.out", "tests/in/x/a.txt.out"),
        ("sed y/abc/ABC/ {file}", "tests/out/{dir}/{stem}.up", "tests/out/x/a.up"),
    ],
)
def test_existing_golden_files_pass_at_once_and_are_really_compared(project, command, pattern, golden):
    project.write("tests/in/x/a.txt", "abc\n")
    project.write(golden, "ABC\n")
    run = start(project, "--command", command, "--files", "tests/in/**/*.txt", "--golden", pattern)
    assert (list(run.outcomes.values()), project.tree()) == (["passed"], {})
    project.write(golden, "ABD\n")
    assert list(project.run().failing.values()) == [["unapproved-change"]]


def test_a_pattern_that_finds_no_golden_file_shows_where_it_looked(project):
    project.write("tests/in/a.txt", "")
    project.write("tests/out/a.up", "")
    args = "--command", "cat", "--files", "tests/in/*", "--golden"
    assert "No golden file exists yet, such as out/a.up" in traceeval("init", "x", *args, "out/{stem}.up").out
    assert "Golden files found: 1." in traceeval("init", "y", *args, "tests/out/{stem}.up").out


def test_files_alone_get_a_subject_to_fill_in(project):
    project.write("data/a.sql", "select 1")
    start(project, "--files", "data/*.sql")
    assert project.stored(name="example") == {"a.sql": "select 1"}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--python", "tool"], 'must be "module:name"'),
        (["--python", "absent:f"], "No module named 'absent'"),
        (["--python", "tool:g"], "has no attribute 'g'"),
        (["--python", "tool:f", "--files", "*.py"], "needs 2 arguments"),
        (["--command", ""], "is empty"),
        (["--command", "echo 'a"], "No closing quotation"),
        (["--command", "ls | sort"], "without a shell"),
        (["--command", "cat {file}"], "needs --files"),
        (["--files", "*.sql"], "matches nothing"),
        (["--golden", "{file}.out"], "needs --files"),
        (["--files", "*.py", "--golden", "{path}.out"], "{path} is not one of"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(project, args, said):
    project.write("tool.py", "def f(a, b): pass")
    done = traceeval("init", *args)
    assert (done.ret, said in done.out) == (4, True), done.out
    assert not (project.path / "cases").exists()


def test_the_workflow_is_the_manuals_recipe_and_adds_no_example_to_a_project_with_a_suite(project):
    project.suite()
    assert traceeval("init", "--ci", "github").ret == 0
    workflow = project.path / ".github/workflows/traceeval.yml"
    assert workflow.read_text() == examples("ci.md", "yaml")[0]
    assert not (project.path / "cases/example").exists()
    workflow.write_text("mine")
    assert (traceeval("init", "cases/new", "--ci", "github").ret, workflow.read_text()) == (4, "mine")
    assert not (project.path / "cases/new").exists()
