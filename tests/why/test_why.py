import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.explore.exploration import explore
from tests.report.html.pages import overview
from tests.versions.repository import AGAINST, edit, numbers, script
from tests.why.asking import why

PRICES = """\
unit = 10
# bulk
if x >= 100: unit = 8
# single
if x == 1: return {"total": 10}
# the rest
return {"total": x * unit}
"""
SUBJECT = "cases/s/subject.py"
SCOPE = "--scope=n/100"


@pytest.fixture
def prices(project, repo):
    """Line 4 makes the change in scope, line 6 leaks, and line 2 changes nothing."""
    project.suite(PRICES, numbers(1, 2, 100))
    repo.commit()
    project.subject(
        PRICES.replace("= 8", "= 7").replace(": 10}", ": 11}").replace("unit = 10", "unit = 5 + 5")
    )


def test_leaks_come_first_and_the_other_hunks_are_counted(project, prices):
    answer = why(SCOPE)
    assert answer.ret == 0
    assert [" ".join(line.split()) for line in answer.out.splitlines()[1:6]] == [
        'cases/s/subject.py:6 if x == 1: return {"total": 11} leaks into 1 case $.total',
        "s/n/1",
        "cases/s/subject.py:4 if x >= 100: unit = 7 changes 1 case in scope $.total",
        "s/n/100",
        "1 more hunk changes no case's output: `traceeval explore s --against-subject code:HEAD` looks "
        "for an input that it does change",
    ]
    assert (answer.report["format"], answer.report["hunks"]) == (1, 3)
    assert answer.report["causes"][0] == {
        "hunks": [{"file": SUBJECT, "start": 6, "lines": 1}],
        "cases": [{"suite": "s", "key": "n/1", "leaks": True}],
    }
    assert answer.report["unnoticed"] == [{"file": SUBJECT, "start": 2, "lines": 1}]


@pytest.mark.slow
def test_the_gate_names_a_command_that_finds_the_cause(project, repo):
    project.suite(PRICES, numbers(1, 100))
    project.approve()
    repo.commit()
    project.subject(PRICES.replace("= 8", "= 7").replace(": 10}", ": 11}"))
    run = project.run("--traceeval-scope=n/100")
    assert run.failing == {"n/1": ["scope-leakage"], "n/100": ["unapproved-change"]}
    assert "To find the lines that cause it: traceeval why s --scope n/100\n" in run.out
    assert "To find the lines that cause it: traceeval why s\n" in project.run("-k", "100").out
    assert why("s", "--scope", "n/100").causes == {"subject.py:6": ["n/1!"], "subject.py:4": ["n/100"]}


@pytest.mark.slow
def test_a_committed_change_is_taken_from_where_the_branch_began(project, repo, prices):
    repo.git("checkout", "-q", "-b", "work")
    repo.commit()
    assert why("s", "n/1").causes == {"subject.py:6": ["n/1"]}
    assert "No file differs from HEAD" in why("--since=HEAD").out


def test_the_patch_undoes_the_leak_and_the_repository_is_left_alone(project, repo, prices, tmp_path):
    before = project.tree(".")
    assert why(SCOPE, "--patch", tmp_path / "fix.patch").ret == 0
    assert project.tree(".") == before
    repo.git("apply", tmp_path / "fix.patch")
    run = project.run(AGAINST, "--traceeval-scope=n/100")
    assert (run.ret, run.notes) == (0, {"n/100": ["changed"]})


def test_a_hunk_that_does_both_gives_no_patch(project, repo, tmp_path):
    project.suite("return x", numbers(1, 100))
    repo.commit()
    project.subject("y = x\nreturn -y")
    answer = why(SCOPE, "--patch", tmp_path / "fix.patch")
    assert (answer.ret, answer.causes) == (1, {"subject.py:3": ["n/1!", "n/100"]})
    assert f"one hunk both leaks and makes the change in scope, at {SUBJECT}:3" in answer.out
    assert not (tmp_path / "fix.patch").exists()


def test_of_two_hunks_that_a_leak_needs_the_one_that_is_not_meant_is_blamed(project, repo):
    body = "limit = 50\n#\nrate = 1\n#\nother = 50\n#\nreturn x * rate if x > min(limit, other) else x"
    for line, old in ((2, "limit = 50"), (6, "other = 50")):
        project.suite(body, numbers(10, 100))
        repo.commit()
        project.subject(body.replace("rate = 1", "rate = 2").replace(old, old[:-1]))
        assert why(SCOPE).causes == {f"subject.py:{line}": ["n/10!"], "subject.py:4": ["n/100"]}


def test_a_leak_is_told_from_an_allowed_change_in_the_same_case(project, repo, tmp_path):
    project.suite('a = 1\n#\nb = 1\nreturn {"a": a, "b": b}', numbers(1))
    repo.commit()
    edit(project, SUBJECT, "= 1", "= 2")
    answer = why("--scope=path:$.a", "--patch", tmp_path / "fix.patch")
    assert (answer.ret, answer.causes) == (0, {"subject.py:4": ["n/1!"], "subject.py:2": ["n/1"]})
    repo.git("apply", tmp_path / "fix.patch")
    assert "a = 2\n    #\n    b = 1" in (project.path / SUBJECT).read_text()


@pytest.mark.slow
def test_new_deleted_and_binary_files_are_hunks_that_a_patch_undoes(project, repo, tmp_path):
    project.suite(
        # A new file that an input names would be the old version's input too.
        "import os; x = x.lower(); return list(open(x, 'rb').read()) if os.path.exists(x) else None",
        numbers("NEW FILE.TXT", "gone.txt", "data.bin", "crlf.txt", "other"),
    )
    old = {"gone.txt": b"1\n", "data.bin": b"\0\1", "crlf.txt": b"1\r\n2\r\n3"}
    for name, data in old.items():
        project.write(f"cases/s/{name}", data)
    repo.commit()
    before = project.tree("cases")
    for name, data in {"new file.txt": b"2", "data.bin": b"\0\2", "crlf.txt": b"1\r\n2\r\n4"}.items():
        project.write(f"cases/s/{name}", data)
    (project.path / "cases/s/gone.txt").unlink()
    answer = why("--scope=n/other", "--patch", tmp_path / "fix.patch")
    assert set(answer.causes) == {"new file.txt:1", "gone.txt:1", "data.bin:1", "crlf.txt:3"}
    repo.git("apply", tmp_path / "fix.patch")
    assert project.tree("cases") == before


def test_hunks_that_work_only_together_are_one_cause(project, repo):
    project.suite("a = 1\n#\nreturn a", numbers(1))
    repo.commit()
    project.subject("b = 2\n#\nreturn b")
    assert why().causes == {"subject.py:2 subject.py:4": ["n/1"]}


@pytest.mark.slow
def test_a_mixture_that_fails_in_another_way_is_not_the_old_failure(project, repo):
    project.suite("a = 0\n#\nreturn 1 / a", numbers(1))
    repo.commit()
    project.subject("b = 1\n#\nreturn 1 / b")
    assert why().causes == {"subject.py:2 subject.py:4": ["n/1"]}


def test_a_change_of_the_settings_is_a_cause(project, repo):
    project.suite("import os; return os.environ['UNIT']", numbers(1), 'env = { UNIT = "10" }')
    repo.commit()
    edit(project, "cases/s/traceeval.toml", "10", "11")
    assert why().causes == {"traceeval.toml:2": ["n/1"]}


@pytest.mark.slow
def test_what_cannot_be_explained_is_listed_with_the_reason(project, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("a")
    body = f"import os\nreturn [x, os.path.exists('local'), open('{outside}').read(), 3][x]"
    project.suite(body, numbers(0, 1, 2, 3), repeat=3)
    project.write(".gitignore", "local\n")
    project.approve()
    repo.commit()
    project.subject(body.replace("[x,", "[os.getpid(),").replace("3][", "4]["))
    project.write("cases/s/local", "")
    outside.write_text("b")
    answer = why()
    assert (answer.ret, answer.causes) == (1, {"subject.py:3": ["n/3"]})
    assert "unstable" in answer.unexplained["n/0"]
    assert "outside the repository, as an ignored file" in answer.unexplained["n/1"]
    assert "differs from its approved output, and does so at HEAD too" in answer.unexplained["n/2"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_in_c_two_hunks_that_compile_only_together_are_not_blamed(project, repo, tmp_path):
    project.write(
        "cases/s/price.c",
        """\
        #include <stdio.h>
        int unit(int n) { return n >= 100 ? 8 : 10; }
        /* Shipping. */
        int fee(int n) { return n == 1 ? 3 : 0; }
        int main(void) {
            int n; scanf("%d", &n);
            printf("%d", n * unit(n) + fee(n));
        }
        """,
    )
    settings = 'repeat = 1\n[subjects.c]\ncommand = ["./price"]\nbuild = ["cc", "-o", "price", "price.c"]\n'
    project.write("cases/s/traceeval.toml", settings)
    project.write("cases/s/n.json", numbers(1, 2, 100)["n.json"])
    repo.commit()
    for old, new in (("unit(", "unit_price("), ("? 8", "? 7"), ("? 3", "? 4")):
        edit(project, "cases/s/price.c", old, new)
    answer = why(SCOPE, "--patch", tmp_path / "fix.patch")
    assert answer.causes == {"price.c:4": ["n/1!"], "price.c:2 price.c:7": ["n/100"]}
    assert not (project.path / "cases/s/price").exists()
    assert project.run(AGAINST, "--traceeval-scope=n/100").failing == {"n/1": ["scope-leakage"]}
    repo.git("apply", tmp_path / "fix.patch")
    run = project.run(AGAINST, "--traceeval-scope=n/100")
    assert (run.ret, run.notes) == (0, {"n/100": ["changed"]})


@pytest.fixture
def stuck(project, repo, tmp_path):
    """A search that hangs once it has found one cause, and the file that appears when it does."""
    mark = tmp_path / "stuck"
    body = "read x\na=1\n#\nb=1\n#\nc=1\nif [ $x = 1 ]; then echo $a; exit; fi\n"
    body += f"[ $a$b$c = 221 ] && touch {mark} && sleep 60\necho $c"
    script(project, "cases/s/run", body)
    project.write("cases/s/traceeval.toml", 'repeat = 1\n[subjects.a]\ncommand = ["./run"]\n')
    project.write("cases/s/n.json", numbers(1, 2)["n.json"])
    repo.commit()
    edit(project, "cases/s/run", "=1\n", "=2\n")
    return mark


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_search_prints_what_it_has_and_touches_nothing(project, stuck, sent):
    before = project.tree(".")
    # A shell ignores Ctrl-C for what it runs in the background, as tests may be.
    process = subprocess.Popen(
        [Path(sys.executable).with_name("traceeval"), "why"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not stuck.exists() and process.poll() is None:
        time.sleep(0.02)
    os.kill(process.pid, sent)
    out = process.communicate()[0]
    assert project.tree(".") == before
    if sent == signal.SIGINT:
        assert process.returncode == 2
        assert "cases/s/run:3   a=2   changes 1 case" in out
        assert "1 case unexplained: the search was stopped first" in out


def test_seconds_end_a_search_that_hangs(stuck):
    answer = why("--seconds=0.5")
    assert (answer.ret, answer.report["finished"], answer.report["unnoticed"]) == (1, False, [])


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--since=absent"], "git knows no commit 'absent'"),
        (["s", "n/7"], "s has no case 'n/7'"),
        (["--scope=n/7"], "--scope: the glob 'n/7' selects no case"),
    ],
)
def test_a_wrong_argument_is_refused(prices, args, said):
    answer = why(*args)
    assert answer.ret == 4
    assert said in answer.out


@pytest.mark.slow
def test_explore_finds_the_input_that_an_unnoticed_hunk_changes(project, repo):
    project.suite("return abs(x)", numbers(1))
    repo.commit()
    project.subject("return x")
    assert "`traceeval explore s --against-subject code:HEAD`" in why().out
    assert explore("--against-subject=code:HEAD", "--examples=30").finds == {"scope-leakage": -1}


def test_an_allowed_edit_is_told_from_a_leak_in_the_same_text(project, repo, tmp_path):
    project.suite('a = "colour"\n#\nb = "red"\nreturn f"{a} is {b}"', numbers(1))
    repo.commit()
    edit(project, SUBJECT, "colour", "color")
    edit(project, SUBJECT, "red", "blue")
    answer = why("--scope=edit:colour=>color", "--patch", tmp_path / "fix.patch")
    assert (answer.ret, answer.causes) == (0, {"subject.py:4": ["n/1!"], "subject.py:2": ["n/1"]})


@pytest.mark.slow
def test_a_command_line_tool_with_golden_files_is_explained(project, repo):
    settings = 'repeat = 1\nfiles = ["in/*.txt"]\ngolden = "{file}.json"\n[fields]\ninput = "$file"\n'
    tool = '[subjects.a]\ncommand = ["./tool", "{file}"]\nio = "cli"\n'
    project.write("cases/s/traceeval.toml", settings + tool)
    script(
        project,
        "cases/s/tool",
        'grep -q a "$1" && echo 1 > made.txt\ncat "$1"\ngrep -q b "$1" && echo 1\ntrue',
    )
    for name in "abc":
        project.write(f"cases/s/in/{name}.txt", name)
    project.approve()
    repo.commit()
    edit(project, "cases/s/tool", "echo 1", "echo 2")
    answer = why("--scope=in/b.txt")
    assert (answer.ret, answer.causes) == (0, {"tool:2": ["in/a.txt!"], "tool:4": ["in/b.txt"]})
    assert project.run(AGAINST).failing == {"in/a.txt": ["changed"], "in/b.txt": ["changed"]}


@pytest.mark.slow
def test_the_page_holds_each_cause_with_its_hunks_and_cases(prices, tmp_path):
    assert why(SCOPE, "--html", tmp_path / "why.html").ret == 0
    leak, meant = overview(tmp_path / "why.html")["causes"]
    assert (leak["place"], meant["place"]) == (f"{SUBJECT}:6", f"{SUBJECT}:4")
    assert '+    if x == 1: return {"total": 11}' in leak["patch"]


@pytest.mark.slow
def test_a_line_in_a_submodule_is_named(project, repo, tmp_path):
    project.write(tmp_path / "library/price", "10")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "first"]):
        repo.git("-C", tmp_path / "library", *words)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "library")
    project.suite("return open('../../library/price').read()", numbers(1))
    repo.commit()
    edit(project, "library/price", "10", "11")
    assert why().report["causes"][0]["hunks"] == [{"file": "library/price", "start": 1, "lines": 1}]


@pytest.mark.slow
def test_a_built_program_that_is_not_ignored_is_built_again_for_each_trial(project, repo):
    script(
        project,
        "cases/s/build",
        "[ price.sh -nt price ] && cp price.sh price; [ -e price ] || cp price.sh price",
    )
    script(project, "cases/s/price.sh", "echo 10")
    project.write(
        "cases/s/traceeval.toml", 'repeat = 1\nsubjects.a = { command = ["./price"], build = ["./build"] }'
    )
    project.write("cases/s/n.json", numbers(1)["n.json"])
    repo.commit()
    edit(project, "cases/s/price.sh", "10", "11")
    assert project.run(AGAINST).failing == {"n/1": ["changed"]}
    assert why().causes == {"price.sh:2": ["n/1"]}


def test_a_repository_with_no_commit_is_refused(project):
    project.suite("return x", numbers(1))
    subprocess.run(["git", "init", "-q", project.path], check=True)
    assert "has no commit yet" in why().out
