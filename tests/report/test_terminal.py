"""A failure reads: name, case, what differs, then what comes next."""

import re

from tests.gate.scene import KEYS, NESTED, RAISES, UPDATE, Scene

HOSTILE = "x\x1b[2J\x1b]0;title\x07\rFORGED\nFORGED\u2028\x9b\u202e\n::error::FORGED"


def failure(run, heading):
    """The heading's indented lines."""
    return re.search(rf"^{heading}\n((?:  .*\n)+)", run.out, re.MULTILINE)[1].splitlines()


def summary(run):
    return run.out.partition("= traceeval =")[2].partition("\n=")[0]


def test_a_leak_names_the_case_each_place_by_id_and_the_next_edit(project):
    scene = Scene(project)
    scene.answer({"flat/a": {"children": [{"id": "n16", "y": 0}, {"id": "n17", "y": 136}]}})
    scene.approve().freeze("run02").settings('[scope]\nagainst = "run02"\ncases = ["nested/*"]')
    scene.answer({"flat/a": {"children": [{"id": "n15"}, {"id": "n16", "y": 0}, {"id": "n17", "y": 300}]}})
    run = scene.run()
    what, *rest = failure(run, "scope-leakage  s/flat/a")
    assert re.search(r"outside the scope .*differs from run02 in 2 places:$", what)
    places = "\n".join(rest[:2])
    assert re.search(r"n17.*y +136 -> 300", places)
    assert re.search(r"n15.* added", places)
    assert "n16" not in places
    assert "widen [scope] in cases/s/traceeval.toml. --snapshot-update will not accept this." in rest[2]
    assert "pytest_traceeval" not in run.out


def test_each_failure_ends_in_the_command_or_the_edit_that_comes_next(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.edit("flat/b", input="another")
    scene.edit("flat/new")
    scene.edit("flat/expects", expected=0)
    scene.file("nested/c").write_text("{")
    scene.remove("nested/d")
    run = scene.run()
    for heading, remedy in {
        "unapproved-change  s/flat/a": "pytest --snapshot-update --traceeval-reason",
        "input-changed  s/flat/b": "pytest --snapshot-update --traceeval-reason",
        "missing-snapshot  s/flat/new": "pytest --snapshot-update",
        "expected-mismatch  s/flat/expects": "cases/s/flat.json:",
        "invalid-snapshot  s/nested/c": "Restore",
        "unused-snapshot  s": "pytest --snapshot-update --traceeval-reason",
    }.items():
        assert remedy in failure(run, heading)[-1]


def test_shortened_output_says_how_much_is_hidden_and_which_flag_shows_it(project):
    scene = Scene(project, ["flat/a"])
    scene.answer({"flat/a": {f"k{n}": 0 for n in range(100)}})
    scene.approve().answer({"flat/a": {f"k{n}": 1 for n in range(100)}})
    lines = failure(scene.run(), "unapproved-change  s/flat/a")
    shown = sum("0 -> 1" in line for line in lines)
    assert f"    {100 - shown} more; -vv shows all" in lines
    assert sum("0 -> 1" in line for line in failure(scene.run("-vv"), "unapproved-change  s/flat/a")) == 100


def test_the_closing_summary_counts_by_name_and_says_what_was_not_checked(project):
    scene = Scene(project, [*KEYS, "nested/e", "nested/f"]).approve()
    scene.change("flat/a", "flat/b", "nested/c")
    scene.answer({"nested/d": RAISES})
    scene.move("nested/e", "nested/moved")
    scene.remove("nested/f")
    text = summary(scene.run(NESTED, "-q", "--tb=no"))
    assert dict(re.findall(r"^([a-z-]+) +(\d+ (?:case|suite).*)$", text, re.MULTILINE)) == {
        "scope-leakage": "2 cases",
        "unapproved-change": "1 case",
        "subject-error": "1 case",
        "unused-snapshot": "1 suite",
        "case-moved": "1 case (note)",
    }
    assert "determinism not checked" in text


def test_the_last_line_is_not_all_passes_when_a_suite_fails(project):
    scene = Scene(project).approve()
    scene.remove("flat/a")
    assert "fail" in scene.run().out.strip().splitlines()[-1]
    run = scene.run("--no-summary")
    assert (run.ret, "fail" in run.out) == (1, True)


def test_an_update_says_what_it_wrote(project):
    scene = Scene(project).approve()
    scene.change("flat/a", "flat/b")
    scene.edit("flat/new")
    scene.remove("nested/d")
    assert "1 new, 2 changed, 1 removed" in summary(scene.run(*UPDATE))
    assert "nothing to approve" in summary(scene.run(*UPDATE))


def assert_inert(text):
    assert "FORGED" in text
    assert not re.search(r".{0,60}[\x1b\x07\r\x9b\u2028\u202e]", text)
    assert not re.search(r".*\n\s*(FORGED|::error)", text)


def test_users_text_stays_text(project):
    odd = f"flat/{HOSTILE}"
    scene = Scene(project, [odd, f"{odd}gone", f"{odd}moves", "flat/text", "nested/c", f"nested/{HOSTILE}"])
    scene.answer({odd: {HOSTILE: [{"id": HOSTILE, "v": HOSTILE}]}, "flat/text": "a\nb"})
    scene.approve().answer({odd: {HOSTILE: [{"id": HOSTILE, "v": 1}]}, "flat/text": HOSTILE})
    scene.remove(f"{odd}gone", f"nested/{HOSTILE}")
    scene.move(f"{odd}moves", f"{odd}moved")
    scene.edit("flat/skip", skip=HOSTILE)
    scene.edit("flat/xfail", xfail=HOSTILE, expected=0)
    scene.edit("flat/xpass", xfail=HOSTILE, input="", expected={"of": "", "v": 1})
    scene.edit("flat/field", **{HOSTILE: 1})
    scene.edit("flat/tagged", tags=[HOSTILE], input=HOSTILE)
    for flags in (["-vv", "-rA"], [*UPDATE, "--tb=line"]):
        assert_inert(scene.run(NESTED, f"--traceeval-scope=tag:{HOSTILE}", *flags).out)
    assert_inert(scene.run(f"--traceeval-scope={HOSTILE}?").out)
    assert_inert(scene.run("--traceeval-scope=tag:none").out)
    assert_inert(scene.run("--collect-only").out)


def test_what_a_subject_prints_or_raises_stays_text(project):
    project.suite(f"print({HOSTILE!r})\nraise ValueError({HOSTILE!r})", {"c.json": {"input": 1}})
    # In process, what is printed goes to pytest's own capture, which shows it as for any test.
    for flags in ([], ["--traceeval-in-process", "--show-capture=no"]):
        out = project.run(*flags).out
        assert not re.search(r".{0,60}[\x1b\x07\r\x9b\u202e]|.*\n(FORGED|\s*::error)", out)
        assert "FORGED" in out


def test_a_files_name_stays_text(project):
    project.suite(files={"a\x1bc\nFORGED.json": {"input": 1, "expected": 2}})
    run = project.run("--traceeval-in-process", "-v")
    assert list(run.failing.values()) == [["expected-mismatch"]]
    assert_inert(run.out)
