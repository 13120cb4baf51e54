import re

import pytest

from tests.explore.exploration import explore, pair

WIDE = 'strategy = "wide:inputs"'
RECORDING = "with open('seen.txt', 'a') as file: print(ascii(x), file=file)\nreturn x"


def wide(project, new, strategy="st.integers() | st.text()", settings=""):
    pair(project, new, settings=f"{WIDE}\n{settings}")
    project.write("cases/s/wide.py", f"from hypothesis import strategies as st\ninputs = {strategy}\n")


def seen(project):
    path = project.path / "cases/s/seen.txt"
    lines = path.read_text().splitlines()
    path.unlink()
    return lines


def test_the_same_seed_gives_the_same_find(project):
    # No input that is near one of these is another, so where shrinking ends depends on where it began.
    wide(
        project,
        "import zlib\nreturn zlib.crc32(str(x).encode()) % 40 == 7 or x",
        "st.integers(10**9, 10**18)",
    )
    first, again = explore("--examples", 300, seed=1), explore("--examples", 300, seed=1)
    assert first.ret == 1
    assert first.out == again.out


@pytest.mark.slow
def test_a_seed_alone_decides_the_inputs_in_any_process_and_under_any_budget(project):
    wide(project, RECORDING)
    explore("--examples", 150, seed=5)
    here = seen(project)
    # Whatever is imported, hypothesis would take its literals for inputs.
    with (project.path / "cases/s/wide.py").open("a") as file:
        file.write(f"LITERALS = {[*range(1000, 1200), *map(str, range(200))]}\n")
    assert project.traceeval("explore", "s", "--seed", 5, "--examples", 200).returncode == 0
    assert seen(project)[:150] == here
    explore("--examples", 150, seed=6)
    assert seen(project) != here
    assert len(set(here)) == 150
    assert not [*project.path.rglob(".hypothesis"), *project.path.rglob("__pycache__")]


def test_the_command_that_is_printed_repeats_a_search_with_a_random_seed(project):
    pair(project, "return [abs(n) for n in x]")
    first = explore("--examples", 80, seed=None)
    words = re.search("case: traceeval explore (.*) --save", first.out)[1].split()
    assert explore(*words[1:], suite=words[0], seed=None).out == first.out


def test_a_small_space_is_searched_once(project):
    wide(project, "return x", "st.booleans()")
    assert explore("--seconds", 600).count("inputs") == 2


def test_seconds_end_the_search_and_then_the_shrinking(project):
    wide(project, "import time\ntime.sleep(0.2)\nreturn x")
    assert explore("--seconds", 0.5).count("input") <= 3
    pair(project, "import time\ntime.sleep(0.2)\nreturn 0", inputs=[{"a": [*range(50)], "b": 1}])
    assert "(shrinking was cut short)" in explore("--seconds", 0.05).out


def test_one_input_with_two_findings_is_shrunk_for_each(project):
    wide(project, "return [x[0] + 1, *x[1:]]", "st.lists(st.integers(0, 5), min_size=4)", "settle = true")
    run = explore("--examples", 1)
    assert run.finds == {"scope-leakage": [0, 0, 0, 0], "unsettled": [0, 0, 0, 0]}
    assert "cut short" not in run.out
