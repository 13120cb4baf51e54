"""A subject that works in place costs the user no file."""

import re
import shutil
from pathlib import Path

import pytest

from tests.project import PYTHON

DEEDS = {
    "rewrites": "path.write_text('formatted')",
    "deletes": "path.unlink()",
    "replaces a link": "path.unlink(); path.write_text('formatted')",
    "rewrites through a link": "path.write_text('formatted')",
    "makes executable": "path.chmod(0o755)",
    "rewrites and crashes": "path.write_text(''); os._exit(3)",
}
START = "import os; from pathlib import Path\n"


def state(project):
    files = (path for path in (project.path / "cases").rglob("*") if path.is_file())
    return {
        path: (path.read_bytes(), path.stat().st_mode, path.is_symlink())
        for path in files
        if path.suffix != ".pyc"
    }


def path_suite(project, deed, form="$file"):
    body = f"{START}path = Path(x, 'a.txt') if os.path.isdir(x) else Path(x)\n{deed}"
    project.suite(body, settings=f'files = "in/*"\nsnapshot = false\nfields.input = "{form}"')
    return project.write("cases/s/in/a.txt" if form == "$file" else "cases/s/in/d/a.txt", "badly  spaced")


def command_suite(project, script, *words, io="json"):
    project.write("cases/s/tool.py", f"{START}import sys; path = Path(sys.argv[-1])\n{script}\nprint(1)")
    command = ", ".join([PYTHON, '"tool.py"', *(f'"{word}"' for word in words)])
    settings = f'repeat = 1\nsnapshot = false\n[subjects.c]\ncommand = [{command}]\nio = "{io}"'
    project.write("cases/s/traceeval.toml", settings)
    project.write("cases/s/a.json", {"input": {"args": []}})
    return project.write("cases/data.txt", "badly  spaced")


@pytest.mark.slow(sample=4)
@pytest.mark.parametrize("args", [(), ("--traceeval-in-process",), ("-n", "1")], ids="".join)
@pytest.mark.parametrize("form", ["$file", "$dir"])
@pytest.mark.parametrize("deed", DEEDS)
def test_an_input_is_put_back(project, deed, form, args):
    if "crashes" in deed and "--traceeval-in-process" in args:
        pytest.skip("it would end this process")
    file = path_suite(project, DEEDS[deed], form)
    if "link" in deed:
        file.symlink_to(file.rename(project.path / "cases/real.txt"))
    before = state(project)
    run = project.run(*args)
    assert (list(run.failing.values()), state(project)) == ([["invalid-output"]], before)
    assert "It has been put back" in run.out


def test_what_is_made_in_a_folder_is_set_aside_but_not_what_a_new_link_leads_to(project):
    deed = "path.with_suffix('.orig').write_text('made'); path.with_name('up').symlink_to('../../..')"
    path_suite(project, deed, "$dir")
    before = state(project)
    run = project.run()
    assert state(project) == before
    assert Path(re.search(r"instead is in (\S+)\.", run.out)[1], "a.orig").read_text() == "made"


@pytest.mark.parametrize("io", ["json", "cli"])
def test_a_file_that_the_command_names_is_put_back(project, io):
    file = command_suite(project, DEEDS["rewrites"], "../data.txt", io=io)
    assert (project.run().failing, file.read_text()) == ({"a": ["invalid-output"]}, "badly  spaced")


def test_an_edit_of_a_named_file_during_a_call_stays(project):
    editor = "if not os.path.exists('saved'): path.write_text('mine'); open('saved', 'w').close()"
    file = command_suite(project, editor, "../data.txt")
    assert ("your own edit" in project.run().out, file.read_text()) == (True, "mine")


def test_after_a_kill_the_next_session_says_where_the_input_is(project):
    file = path_suite(project, "if 'badly' in path.read_text(): path.write_text(''); os.kill(os.getpid(), 9)")
    assert project.run("--traceeval-in-process", process=True).ret == -9
    run = project.run()
    copy = Path(re.search(r"before is in (\S+)\.", run.out)[1])
    assert (run.ret, (copy / file.name).read_text()) == (1, "badly  spaced")
    shutil.rmtree(copy)
    assert project.run().ret == 0


def test_a_cli_command_gets_copies_of_the_neighbours_that_its_input_names(project):
    files = {"a.in": "include parts/b.txt", "parts/b.txt": "import ../c", "c.in": "end", "other.txt": ""}
    script = "cat a.in parts/b.txt c.in; ls; echo formatted > c.in"
    subject = f'[subjects.c]\nio = "cli"\ncommand = ["sh", "-c", "{script}"]'
    project.write(
        "cases/s/traceeval.toml", f'repeat = 1\nfiles = "in/a.in"\nfields.input = "$file"\n{subject}'
    )
    for name, text in files.items():
        project.write(f"cases/s/in/{name}", text + "\n")
    before = state(project)
    project.approve()
    (printed,) = (data for name, data in project.tree().items() if b"include parts" in data)
    assert (b"end" in printed, b"other.txt" in printed, state(project)) == (True, False, before)


@pytest.mark.slow(sample=3)
@pytest.mark.parametrize(
    "command",
    [
        '"sh", "tool.sh", "../../src"',
        '"sh", "tool.sh", "--root=../.."',
        '"sh", "-c", "sh tool.sh ../../src/*/*.c"',
    ],
)
def test_so_is_a_file_that_it_names_by_a_folder_or_in_a_shell_line(project, command):
    file = project.write("src/deep/a.c", "badly  spaced")
    project.write("cases/s/tool.sh", 'read x; [ "$x" = 1 ] || echo formatted > ../../src/deep/a.c; echo 1')
    project.write("cases/s/traceeval.toml", f"repeat = 1\nsnapshot = false\nsubjects.c.command = [{command}]")
    project.write("cases/s/c.json", [{"id": str(n), "input": n % 2} for n in (1, 2, 3)])
    assert (project.run().failing, file.read_text()) == ({"c/2": ["invalid-output"]}, "badly  spaced")


def test_what_a_cli_command_writes_beside_its_folder_is_output(project):
    command_suite(project, "open('../beside', 'w').write('new')", io="cli")
    project.write(
        "cases/s/traceeval.toml",
        (project.path / "cases/s/traceeval.toml").read_text().replace("false", "true"),
    )
    project.approve()
    assert project.run().ret == 0 and all(name.startswith("s/") for name in project.tree())
    project.write("cases/s/tool.py", "print(1)")
    assert project.run().failing == {"a": ["unapproved-change"]}
