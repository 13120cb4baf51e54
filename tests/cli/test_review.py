import json
import shutil
from unittest import mock

import pytest

from pytest_traceeval.gate.approve import pending
from pytest_traceeval.report.commands import approval_argument
from tests.cli.calling import terminal, traceeval
from tests.gate.scene import KEYS, NESTED, RAISES, Scene, changed, first

ALL = ("review", "--accept=*", "--reason=meant")
PROMPT = "[q]uit? "


@pytest.fixture
def scene(project):
    return Scene(project).approve()


def outputs(*keys):
    """The approved run, once these cases' changes are in it."""
    return {key: (changed if key in keys else first)(key) for key in KEYS}


def pend(scene, *keys, args=()):
    scene.change(*keys)
    assert scene.untouched(*args).ret == 1


def refused(project, *args, ret=1, typed=""):
    before = project.tree()
    done = traceeval(*(args or ALL), typed=typed)
    assert done.ret == ret and project.tree() == before, done.out
    return done.out


def test_accepting_everything_writes_what_an_update_would_without_the_subject(scene, project):
    scene.change("flat/a")
    scene.edit("flat/new")
    scene.edit("flat/b", input="other")
    scene.move("nested/c", "nested/moved")
    scene.remove("nested/d")
    shutil.copytree(scene.store, project.path / "before")
    scene.approve("--traceeval-scope=*")
    updated, entry = project.tree("snapshots/s/approved"), project.ledger()[-1]
    shutil.rmtree(scene.store)
    shutil.move(project.path / "before", scene.store)
    scene.run("--traceeval-scope=*")
    with mock.patch("pytest_traceeval.subjects.process.child.Child.__init__", side_effect=AssertionError):
        assert traceeval(*ALL).ret == 0
    assert project.tree("snapshots/s/approved") == updated
    assert project.ledger()[-1] | {"when": None} == entry | {"when": None}
    assert traceeval("review") == (0, "Nothing to review.\n")


@pytest.mark.parametrize("args", [(), ("-n", "1")])
def test_a_glob_approves_only_its_cases_and_the_rest_stay_pending(scene, args):
    pend(scene, "flat/a", "nested/c", args=args)
    assert traceeval("review", "--accept=nested/*", "--reason=one").ret == 0
    assert scene.stored() == outputs("nested/c")
    assert traceeval("review", "--accept=s/flat/a", "--reason=two").ret == 0
    assert scene.stored() == outputs("flat/a", "nested/c")


def test_a_change_needs_a_reason_and_a_first_output_does_not(scene, project):
    scene.edit("flat/new")
    pend(scene, "flat/a")
    assert "--reason" in refused(project, "review", "--accept=*", "--reason= ")
    assert traceeval("review", "--accept=flat/new").ret == 0
    assert scene.stored() == outputs() | {"flat/new": first("flat/new")}


def test_a_list_or_a_misspelt_glob_or_no_terminal_writes_nothing(scene, project):
    pend(scene, "flat/a")
    assert "1 -> 2" in refused(project, *ALL, "--list", ret=0)
    assert "'flta/*'" in refused(project, *ALL, "--accept=flta/*", ret=4)
    assert "--accept GLOB" in refused(project, "review")
    assert "reason" in refused(project, "review", typed="a\n")


def test_a_leak_blocks_every_approval_of_its_suite(scene, project):
    pend(scene, "flat/a", "nested/c", args=[NESTED])
    assert "s/flat/a is refused: scope-leakage" in refused(project)
    assert "scope-leakage" in refused(project, "review", "--accept=nested/c", "--reason=x")
    assert PROMPT not in refused(project, "review", typed="a\nwhy\n")


def test_a_leak_in_one_suite_leaves_another_free(scene, project):
    other = Scene(project, name="t").approve()
    other.change("nested/c")
    pend(scene, "flat/a", args=[NESTED])
    assert traceeval(*ALL).ret == 1
    assert (scene.stored(), other.stored()) == (outputs(), outputs("nested/c"))


@pytest.mark.parametrize(
    ("args", "why"),
    [
        ((NESTED, "-k", "nested"), "every case outside it must run"),
        (("-x",), "interrupted"),
        (("--traceeval-subject=candidate",), "--traceeval-subject"),
        (("--traceeval-repeat=1",), "asks for 2 calls"),
    ],
)
def test_it_refuses_a_session_that_an_update_would_refuse(scene, project, args, why):
    scene.settings("", repeat=2)
    pend(scene, "nested/c", args=args)
    assert why in refused(project)


def test_it_refuses_in_ci_unless_allowed(scene, project, monkeypatch):
    pend(scene, "flat/a")
    monkeypatch.setenv("CI", "true")
    assert " --allow-ci" in refused(project)
    assert traceeval(*ALL, "--allow-ci").ret == 0 and scene.stored() == outputs("flat/a")


def test_a_case_with_another_failing_finding_or_an_xfail_is_not_offered(scene):
    scene.answer({"flat/b": RAISES})
    scene.edit("nested/c", xfail="known")
    scene.edit("nested/d", expected=0)
    pend(scene, "flat/a", "nested/c", "nested/d")
    assert traceeval(*ALL).ret == 0 and scene.stored() == outputs("flat/a")


@pytest.mark.parametrize(
    "since",
    [
        lambda scene: scene.edit("flat/a", input="other"),
        lambda scene: scene.edit("flat/a", expected=0),
        lambda scene: scene.edit("flat/a", skip=True),
        lambda scene: scene.remove("flat/a"),
        lambda scene: scene.settings('preserve = { approved = ["flat/a"] }'),
        lambda scene: scene.file("flat/a").unlink(),
        lambda scene: scene.file("flat/a").write_text("{"),
    ],
)
def test_an_output_is_refused_once_its_case_or_snapshot_has_been_edited(scene, project, since):
    pend(scene, "flat/a")
    since(scene)
    assert "flat/a" in refused(project)


def test_an_output_or_a_removal_is_refused_once_another_has_been_approved(scene, project):
    scene.remove("flat/b")
    pend(scene, "flat/a", args=["--traceeval-pending=ci"])
    scene.edit("flat/b")
    scene.answer({"flat/a": 3, "flat/b": 3})
    scene.approve().remove("flat/b")
    assert refused(project, *ALL, "--from=ci").count("its approved output has changed") == 2


def test_an_output_is_not_removed_once_its_case_is_back(scene, project):
    scene.remove("flat/b")
    pend(scene, "flat/a")
    scene.edit("flat/b")
    assert "the code has changed" in refused(project)
    assert traceeval(*ALL, "--from=.pytest_cache/d/traceeval").ret == 0
    assert scene.stored() == outputs("flat/a")


def test_a_partial_session_removes_nothing_and_says_so(scene, project):
    scene.remove("flat/b")
    scene.run("-k", "nested")
    assert "Run the whole suite" in refused(project)


def test_a_passing_session_leaves_nothing_of_an_earlier_one(scene):
    pend(scene, "flat/a")
    scene.answer({"flat/a": first("flat/a")})
    assert scene.run().ret == 0 and traceeval("review") == (0, "Nothing to review.\n")


def test_an_update_that_lacked_a_reason_can_be_finished(scene):
    pend(scene, "flat/a", args=["--snapshot-update"])
    assert traceeval(*ALL).ret == 0 and scene.stored() == outputs("flat/a")


def test_what_ci_produced_is_approved_exactly_in_another_checkout(scene, project, tmp_path, monkeypatch):
    shutil.copytree(project.path, tmp_path / "home")
    exact = [1.0, -0.0, 2**70, "\ud800", None]
    scene.answer({"nested/c": exact})
    monkeypatch.setenv("CI", "true")
    for shard in ("1/2", "2/2"):
        scene.run(NESTED, f"--traceeval-pending={tmp_path}/artifact", f"--traceeval-shard={shard}")
    monkeypatch.delenv("CI")
    project.path = tmp_path / "home"
    monkeypatch.chdir(project.path / "cases")
    (tmp_path / "artifact/pending-2-of-2.json").rename(tmp_path / "late")
    assert traceeval(*ALL, "--from", tmp_path / "artifact").ret != 0 and project.stored() == outputs()
    (tmp_path / "late").rename(tmp_path / "artifact/pending-2-of-2.json")
    assert traceeval(*ALL, "--from", tmp_path / "artifact").ret == 0
    assert repr(project.stored()["nested/c"]) == repr(exact)
    assert project.ledger()[-1]["scope"]["cases"] == ["nested/*"]


def test_the_files_word_that_nothing_leaks_is_not_taken(scene, project):
    pend(scene, "flat/a", args=["--traceeval-pending=ci"])
    document = json.loads((project.path / "ci/pending.json").read_text())
    document["suites"][0]["options"]["scope"] = ["nested/*"]
    project.write("ci/pending.json", document)
    assert "scope-leakage" in refused(project, *ALL, "--from=ci")


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 2, "suites": [{"options": 1}]}'])
def test_a_damaged_or_absent_file_is_named(project, text):
    assert "--traceeval-pending" in refused(project, "review", "--from=ci", ret=4)
    project.write("ci/pending.json", text)
    assert "ci/pending.json" in refused(project, "review", "--from=ci", ret=4)


def test_text_snapshots_and_a_tests_checks_are_reviewed_too(project):
    project.suite("return x + '\\r\\n'", {"c.json": {"input": "a"}}, 'store = "text"')
    project.write("test_it.py", "def test_it(traceeval):\n    traceeval.check(7)\n")
    project.run()
    assert traceeval("review", "--accept=*").ret == 0
    assert project.tree()["s/approved/c.txt"] == b"a\r\n"
    assert project.stored(name="pytest") == {"test_it.py::test_it": 7}


def test_a_snapshot_deleted_by_hand_is_not_shown_as_a_first_output(scene):
    scene.file("flat/a").unlink()
    pend(scene, "flat/a")
    out = traceeval("review", "--list").out
    assert "deleted by hand" in out and "first output" not in out


def test_only_a_whole_answer_counts(scene, project):
    pend(scene, "flat/a")
    assert refused(project, "review", "--reason=x", typed="abort\n\ne\nskip\n", ret=0).count(PROMPT) == 4


def test_each_suite_is_asked_for_its_own_reason(scene, project):
    Scene(project, name="t").approve().change("flat/a")
    pend(scene, "flat/a")
    assert traceeval("review", typed="a\none\na\ntwo\n").ret == 0
    assert [project.ledger(name)[-1]["reason"] for name in "st"] == ["one", "two"]


def test_on_a_terminal_the_odd_one_comes_first_and_each_answer_is_kept(scene, project):
    scene.answer({"nested/d": "odd"})
    pend(scene, "flat/a", "flat/b", "nested/c")
    with terminal("review") as tty:
        tty.wait_for('"odd"')
        tty.answer(PROMPT, "r")
        tty.wait_for("3 cases changed `$.v`")
        for line in "veas":
            tty.answer(PROMPT, line)
        tty.answer(PROMPT, "q")
        tty.answer("Why?", "")
        tty.answer("Why?", "v is now 2")
        tty.wait_for("still pending")
        assert tty.process.wait(60) == 0 and "\x1b[1m" in tty.screen
    assert scene.stored() == outputs("flat/a") and project.ledger()[-1]["reason"] == "v is now 2"
    left = traceeval("review", "--list").out
    assert "flat/b, nested/c" in left and "nested/d" not in left


def test_an_interrupt_writes_nothing(scene, project):
    pend(scene, "flat/a")
    with terminal("review") as tty:
        tty.answer(PROMPT, "a")
        tty.wait_for("Why?")
        assert tty.interrupt() == 2
    assert scene.stored() == outputs()


def test_what_happens_while_it_waits_for_an_answer_is_not_overwritten(scene):
    scene.remove("flat/b")
    scene.run()
    with terminal("review", "--reason=gone") as tty:
        tty.wait_for("flat/b")
        scene.edit("flat/b")
        pend(scene, "nested/c")
        tty.answer(PROMPT, "a")
        tty.process.wait(60)
    assert scene.stored() == outputs()
    assert "nested/c" in traceeval("review", "--list").out


def test_users_text_stays_text_in_the_review_and_the_log(project):
    texts = ["\x1b[2Jwiped", "x\n::error::forged", "\u202eturned", "\ud800", "\r\x9b1m"]
    cases = [{"id": f"{text}", "input": {text: text}} for text in texts]
    project.suite(files={"c.json": cases, "::error::x.json": {"input": 1}})
    project.run()
    shown = traceeval("review", typed="v\na\n").out
    project.subject("return {str(x): 'a\\n' + str(x) + '\\x1b[2J'}")
    project.run()
    shown += traceeval("review", "--reason", texts[0] + texts[1], typed="v\na\n" * 6).out
    shown += traceeval("log").out
    assert [len(entry["changes"]) for entry in project.ledger()] == [6, 6]
    assert "wiped" in shown and "forged" in shown
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in shown.split("\n"))


def arguments(project):
    """What the page offers for each pending case."""
    (suite,) = pending.read(project.path / ".pytest_cache/d/traceeval")
    return {one.key: approval_argument(one.suite, one.stored) for one in suite.results if one.proposal}


def test_the_pages_command_approves_exactly_its_cases_whatever_their_keys(project):
    keys = ["c/*", "c/a", "c/a@b", "c/-x\t'"]
    scene = Scene(project, keys).approve()
    pend(scene, *keys)
    given = arguments(project)
    assert traceeval("review", given["c/*"], given[keys[3]], "--case=s/c/a@b", "--reason=x").ret == 0
    assert scene.stored() == {key: (first if key == "c/a" else changed)(key) for key in keys}


def test_an_output_that_is_not_the_one_shown_is_refused_with_all_the_rest(scene, project):
    pend(scene, "flat/a", "flat/b")
    shown = arguments(project).values()
    scene.answer({"flat/b": "since"})
    scene.run()
    assert "not the output that is pending now" in refused(project, "review", *shown, "--reason=x", ret=4)
    assert "not pending" in refused(project, "review", "--case=s/nested/c", ret=4)
    scene.run(NESTED)
    assert arguments(project) == {}
    assert "scope-leakage" in refused(project, "review", "--case=s/flat/a", "--reason=x", ret=4)


def test_a_long_change_is_cut_with_a_count_and_v_shows_it_all(scene):
    scene.answer({"flat/a": {f"k{n:02}": "x" * 500 + "middle" + "x" * 500 for n in range(40)}})
    scene.run()
    short, whole = (traceeval("review", "--list", *flag).out for flag in ([], ["-v"]))
    assert "22 more lines; -v" in short and "more characters; -v" in short and "middle" not in short
    assert whole.count("middle") == 40
