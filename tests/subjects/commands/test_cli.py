"""A command-line tool as a subject: `io = "cli"`."""

import json
import shutil
import sys
import tracemalloc

import pytest

from pytest_traceeval.subjects.answer import Request
from pytest_traceeval.subjects.commands.cli import Cli, resolve_command
from pytest_traceeval.subjects.python.importing import ImportPath
from pytest_traceeval.subjects.spec import Launch, SubjectSpec
from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.limits import Limits

UPDATE = ("--snapshot-update", "--traceeval-reason=meant")
NOTHING = {"exit": 0, "stdout": "", "stderr": "", "files": {}}


@pytest.fixture
def call(tmp_path):
    """Call a shell script, which lies in the suite's folder. Gives each call's answer."""

    def call(script, given=None, repeat=1, command=("sh", "tool.sh"), env=None, **limits):
        (tmp_path / "tool.sh").write_text(script)
        spec = SubjectSpec("c", command=command, io="cli", env=env or {})
        calls = Cli(Launch(spec, ImportPath(tmp_path), 60, Limits(**limits))).call(
            Request(given or {}), repeat
        )
        return [answer for (answer,) in calls.processes]

    return call


def tool(project, script, files=None, settings="", repeat=1, command=("sh", "tool.sh"), io="cli"):
    subject = f'[subjects.c]\nio = "{io}"\ncommand = {json.dumps(command)}\n'
    project.write("cases/s/traceeval.toml", f"repeat = {repeat}\n{settings}\n{subject}")
    for name, content in {
        "tool.sh": script,
        **({"a.json": {"input": {}}} if files is None else files),
    }.items():
        project.write(f"cases/s/{name}", content)


def test_each_part_of_the_input_reaches_the_tool_and_each_effect_is_in_the_output(call):
    files = {"d/read": "r", "edit": "e", "gone": "g", "same": "s"}
    given = {"args": ["a b", 3], "stdin": "in\r\n", "files": files, "env": {"V": "v"}}
    script = r"""
        printf '%s|' "$@" "$V"; cat - d/read; printf '\377' >&2
        echo more >> edit; rm gone; printf s > same; : > d/empty; printf '\0' > .x.dat
        ln -s /nowhere link; mkfifo pipe; exit 4
    """
    made = {"edit": "emore\n", "gone": None, "d/empty": "", ".x.dat": Blob(b"\0")}
    assert call(script, given)[0].output == {
        "exit": 4,
        "stdout": "a b|3|v|in\r\nr",
        "stderr": Blob(b"\xff"),
        "files": made | {"link": {"link": "/nowhere"}, "pipe": {"special": "p"}},
    }


def test_every_call_has_a_fresh_folder_whose_path_is_scrubbed_and_which_is_removed(call, tmp_path):
    script = 'pwd >> "$LOG"; ls; pwd; basename "$PWD"; echo "$0" >&2; echo "$PWD/a" >> made'
    answers = call(script, repeat=7, env={"LOG": str(tmp_path / "log")})
    expected = {
        "exit": 0,
        "stdout": "<cwd>\nwork\n",
        "stderr": "<suite>/tool.sh\n",
        "files": {"made": "<cwd>/a\n"},
    }
    assert [answer.output for answer in answers] == [expected] * 7
    folders = set((tmp_path / "log").read_text().split())
    assert len(folders) == 7 and not any((tmp_path / folder).parent.exists() for folder in folders)


def test_all_of_a_long_stderr_is_kept(call):
    assert call("seq 20000 >&2")[0].output["stderr"].split() == [str(n) for n in range(1, 20001)]


def test_a_module_or_a_program_on_a_relative_path_is_found_from_the_suite(call, tmp_path):
    (tmp_path / "mine.py").write_text("print('module')")
    assert call("", command=(sys.executable, "-Bm", "mine"))[0].output == NOTHING | {"stdout": "module\n"}
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mine").symlink_to(shutil.which("sh"))
    assert call("echo hi", command=("mine", "tool.sh"), env={"PATH": "bin"})[0].output["stdout"] == "hi\n"


@pytest.mark.parametrize(
    ("command", "whole"),
    [
        ("./tool a.txt", ["./tool"]),
        ("env A=1 python -u tool.py -o old.py", ["tool.py"]),
        ("python -m pkg . pkg", []),
        ("node pkg", ["pkg"]),
        ("awk -f a.txt", ["a.txt"]),
        ("cp a.txt given.py", []),
        ("python given.py", ["given.py"]),
    ],
)
def test_only_programs_and_scripts_are_taken_from_the_suite(tmp_path, command, whole):
    for name in ("tool", "tool.py", "old.py", "given.py", "a.txt"):
        (tmp_path / name).touch()
    (tmp_path / "pkg").mkdir()
    expected = [str(tmp_path / word) if word in whole else word for word in command.split()]
    assert resolve_command(command.split(), tmp_path, ["given.py"]) == expected


@pytest.mark.parametrize(
    ("script", "command", "status"),
    [
        ("kill -SEGV $$", "tool.sh", "crash"),
        ("", "absent.sh", "unstarted"),
        ("nosuch", "tool.sh", "unstarted"),
    ],
)
def test_a_tool_that_crashes_or_never_ran_gives_no_output_to_approve(call, script, command, status):
    assert call(script, command=("sh", command))[0].status == status


@pytest.mark.parametrize(
    ("script", "limit", "cause"),
    [
        ("touch a b c", {"files": 2}, "limit of 2 files"),
        ("touch a b c; sleep 50", {"files": 2}, "limit of 2 files"),
        ("printf 123 > a; printf 456 > b", {"output_bytes": 5}, "limit of 5 bytes"),
        ("printf 123456 >&2; sleep 50", {"output_bytes": 5}, "limit of 5 bytes"),
    ],
)
def test_a_call_is_stopped_past_a_limit(call, script, limit, cause):
    (answer,) = call(script, **limit)
    assert answer.status == "invalid" and cause in answer.message
    assert call("touch a; printf 12345 > b", **limit)[0].status == "output"


def test_a_bad_input_is_an_invalid_case_and_the_tool_is_not_run(project):
    outside = project.path / "outside"
    bad = {
        "within the fresh folder": {"files": {"a/../../b": ""}},
        "outside' in `files` is not": {"files": {str(outside): ""}},
        "both as a file and as a folder": {"files": {"a": "", "a/b": ""}},
        "twice": {"files": {"a": "", "./a": ""}},
        "in `files` must be text": {"files": {"a": None}},
        "unknown part 'arg'": {"arg": []},
        "`args` must be a list": {"args": "-v"},
        "NUL": {"args": ["\0"]},
        "PYTHONHASHSEED": {"env": {"PYTHONHASHSEED": "0"}},
        "must be an object": ["text"],
    }
    cases = [{"id": number, "input": given} for number, given in enumerate(bad.values())]
    tool(project, f"touch {outside}", {"a.json": cases})
    run = project.run(*UPDATE)
    for number, cause in enumerate(bad):
        assert cause in run.finding(f"a/{number}", "invalid-case")["message"]
    assert not outside.exists()


def test_stderr_and_an_extra_file_are_changes_and_scopes_reach_into_them(project):
    tool(project, "echo one >&2; echo a > a.py; exit 1")
    project.approve()
    tool(project, "echo two >&2; echo a > a.py; touch b; exit 1")
    assert project.run().finding("a", "unapproved-change")["paths"] == ["$.files.b", "$.stderr"]
    assert project.run("--traceeval-scope=path:$.stderr").failing == {"a": ["scope-leakage"]}
    project.approve("--traceeval-scope=path:$.stderr", "--traceeval-scope=path:$.files.b")
    tree = project.tree("snapshots/s/approved/a~files")
    assert tree == {"stderr.txt": b"two\n", "files/a.py": b"a\n", "files/b": b""}


def test_ignore_and_scrub_reach_into_the_files_and_calls_must_agree_on_the_rest(project):
    script = "echo $$ > pid.log; echo pid=$$ | tee out"
    tool(project, script, repeat=2)
    assert project.run(*UPDATE).failing["a"] == ["missing-snapshot", "nondeterminism"]
    tool(
        project,
        script,
        repeat=2,
        settings="""ignore = ["$.files['pid.log']"]\nscrub = [{ match = 'pid=\\d+' }]""",
    )
    project.approve()
    assert project.tree("snapshots/s/approved/a~files") == dict.fromkeys(
        ("stdout.txt", "files/out"), b"<match-1>\n"
    )


@pytest.mark.parametrize(
    ("form", "command", "stdout"),
    [("$file", (), b"p\n./p\n"), ("$file", ("-i={file}",), b"-i=p\n./p\n"), ("$dir", (), b"\n./d/q\n")],
)
def test_a_file_or_a_folder_is_copied_in_and_stays_as_it_was(project, form, command, stdout):
    name = "in/p" if form == "$file" else "in/p/d/q"
    settings = f'files = ["in/*"]\n[fields]\ninput = "{form}"'
    tool(
        project,
        'echo "$@"; find . -type f; rm -r ./*',
        {name: "text"},
        settings,
        1,
        ("sh", "tool.sh", *command),
    )
    project.approve()
    assert project.tree("snapshots/s/approved/in/p~files") == {"stdout.txt": stdout}
    assert project.tree("cases/s/in") == {name[3:]: b"text"}


def test_a_golden_file_holds_stdout_unless_it_is_json_and_there_is_more(project):
    settings = 'files = ["*.in"]\ngolden = "{stem}.out"\n[fields]\ninput = "$file"'
    tool(project, 'cat "$1"', {"a.in": "[1]", "a.out": "[1]", "a.json": "[1]"}, settings)
    assert project.run().ret == 0
    tool(project, 'cat "$1"; echo warning >&2', {}, settings)
    assert "invalid-output" in project.run(*UPDATE).failing["a.in"]
    tool(project, 'cat "$1"; echo warning >&2', {}, settings.replace(".out", ".json"))
    assert project.run().finding("a.in", "unapproved-change")["paths"] == ["$.stderr"]
    project.approve()
    whole = json.loads((project.path / "cases/s/a.json").read_text())
    assert whole == NOTHING | {"stdout": "[1]", "stderr": "warning\n", "executable": {}}
    assert project.run("--traceeval-scope=new:$.x").ret == 0


def test_a_text_command_that_fails_with_a_message_is_told_that_stderr_is_unchecked(project):
    cases = [{"id": id, "input": id} for id in ("echo no >&2; exit 1", "echo log >&2", "exit 1")]
    tool(project, "", {"a.json": cases}, command=("sh",), io="text")
    project.approve()
    run = project.run()
    assert (run.ret, run.notes) == (0, {"a/echo no >&2; exit 1": ["stderr-unchecked"]})
    assert 'io = "cli"' in run.out


def test_each_attribute_of_a_file_tree_counts_unless_git_drops_it(call):
    start = "mkdir -p d e; echo x > d/f; echo x > run; chmod +x run; ln -s d link; rm only/one"
    counted = [
        *("chmod +x d/f", "chmod -x run", "chmod +x given", "echo y > d/f", "mv d/f d/F", "rm given"),
        *("rmdir e", "mkdir e/e", "mkdir new", "rmdir only", "rmdir e; : > e", "rmdir e; mkfifo e"),
        *("rm link; ln -s e link", "rm link; mkdir link", "rm d/f", ": > .hidden"),
    ]
    free = ["touch -t 200001010000 d/f given e", "chmod go-r d/f", "chmod 700 e"]

    def output(step):
        return json.dumps(call(f"{start}; {step}", {"files": {"given": "", "only/one": ""}})[0].output)

    assert len({output(step) for step in (":", *counted)}) == len(counted) + 1
    assert {output(step) for step in free} == {output(":")}


def test_an_ignored_file_takes_its_executable_bit_with_it(project):
    tool(
        project,
        ": > kept; printf x > tmp$$; chmod +x kept tmp$$",
        settings="ignore = ['$.files[?@ == \"x\"]']",
    )
    project.approve()
    assert project.stored()["a"]["executable"] == {"kept": True}


def test_text_as_the_input_is_stdin(call):
    assert call("cat", "a\n")[0].output == NOTHING | {"stdout": "a\n"}


def test_endless_calls_together_hold_little_more_than_the_limit(call):
    limit = 2**25
    tracemalloc.start()
    try:
        answers = call("yes", repeat=10, output_bytes=limit)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert {answer.status for answer in answers} == {"invalid"} and peak < 2 * limit


def test_large_outputs_that_are_read_in_turn_are_whole(call):
    answers = call("head -c 3000000 /dev/zero", repeat=5, output_bytes=2**22)
    assert [len(answer.output["stdout"].data) for answer in answers] == [3_000_000] * 5
