import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.calling import heed_interrupts
from tests.explore.exploration import explore, pair, saved
from tests.project import CHECKOUT

NUMBER = re.compile(r"[0-9a-f]{10}|\d+")
THIRD = '[subjects.third]\npython = "builtins:sorted"\n[subjects.recorded]\noutputs = "out/{key}.json"'


def test_the_example_in_the_manual_runs_as_shown(project):
    manual = (CHECKOUT / "docs/guides/explore.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"^`(cases/\S+)`:\n\n```\w+\n(.*?)^```", manual, re.M | re.S):
        project.write(name, text)
    command, shown = re.search(r"```console\n\$ traceeval explore (.*?)\n(.*?)```", manual, re.S).groups()
    suite, *args = command.split()
    run = explore(*args, suite=suite, seed=None)
    # Which numbers a seed gives is up to the version of hypothesis.
    assert (run.ret, NUMBER.sub("N", run.out)) == (1, NUMBER.sub("N", shown))


def test_with_several_subjects_the_one_to_compare_with_must_be_named(project):
    pair(project, "return x", settings=THIRD)
    assert "Note: leaks not looked for: no subject is named" in explore("--examples", 5).out
    run = explore("--examples", 30, "--subject", "third", "--against-subject", "old", "--save")
    assert run.finds == {"scope-leakage": [1, 0]}
    assert "Next: pytest cases/s/found --traceeval-subject third" in run.out


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--subject", "thrid"], "has no subject 'thrid'. Did you mean 'third'?"),
        (["--against-subject", "olde"], "has no subject 'olde'. Did you mean 'old'?"),
        (["--against-subject", "candidate"], "which is the subject itself"),
        (["--against-subject", "recorded"], "which has only recorded outputs"),
        (["--subject", "recorded"], "needs a subject that can be given new inputs"),
        (["--examples", "0"], "not a whole number above 0"),
        (["--seconds", "nan"], "not a number of seconds above 0"),
        (["--from", "cases/c0", "--examples", "3"], "--from generates nothing"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(project, args, said):
    pair(project, "return x", settings=THIRD)
    run = explore(*args)
    assert run.ret == 4
    assert said in run.err


def test_a_find_is_shown_where_the_output_is_ascii(project):
    pair(project, "return x == 'é'", "return False", ["é"])
    done = project.traceeval(
        "explore", "s", "--from", "cases/c0", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, '"\\xe9"' in done.stdout) == (1, True)


def test_progress_shows_on_a_terminal_and_an_interrupt_keeps_the_find(project):
    pair(project, "import time\ntime.sleep(0.05)\nreturn 0", inputs=[{"a": [*range(9)]}])
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("traceeval"), "explore", "s", "--seconds", "60", "--save"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, text=True, preexec_fn=heed_interrupts
    ) as process:
        os.close(theirs)
        shown = b""
        while b"1 find" not in shown:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate()
    os.close(ours)
    assert re.match(rb"\r\d+ s: 1 input tried", shown)
    assert (process.returncode, out.split()[0], len(saved(project))) == (2, "scope-leakage", 1)


def test_an_interrupt_that_comes_during_a_finaliser_is_not_lost(project):
    pair(project, "return x", settings='strategy = "inputs:numbers"')
    strategy = """
        import signal, weakref
        from hypothesis import strategies

        doomed = {0}
        watcher = weakref.ref(doomed, lambda _: signal.raise_signal(signal.SIGINT))
        del doomed
        numbers = strategies.integers()
    """
    project.write("cases/s/inputs.py", strategy)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert explore("--seconds", 5).ret == 2
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("io", "advice", "mended", "word"),
    [
        ("text", 'input = "$text"', 'files = ["*.txt"]\nfields.input = "$text"', "{file}"),
        ("cli", '{"args": ["a.txt"], "files"', 'files = ["*.json"]', "--"),
    ],
)
def test_a_suite_of_files_is_told_how_it_can_be_explored(project, io, advice, mended, word):
    def attempt(inputs, word):
        subject = f'subjects.a = {{ command = ["cat", "{word}"], io = "{io}" }}'
        project.write("cases/s/traceeval.toml", f"repeat = 1\n{subject}\n{inputs}")
        return explore("--examples", 3)

    project.write("cases/s/a.txt", "text")
    project.write("cases/s/a.json", {"input": {"args": ["a.txt"], "files": {"a.txt": "text"}}})
    refused = attempt('files = ["*.txt"]\nfields.input = "$file"', "{file}")
    assert (refused.ret, advice in refused.err) == (4, True)
    assert attempt(mended, word).count("usable") > 0
