from datetime import UTC, datetime

from tests.cli.calling import traceeval
from tests.gate.checkout import AUTHOR, Checkout
from tests.gate.scene import NESTED, Scene, changed, first, sha256


def test_it_says_who_approved_what_when_and_why_newest_first(project, monkeypatch):
    scene, repo = Scene(project), Checkout(project, monkeypatch)
    started = datetime.now(UTC).replace(microsecond=0)
    scene.approve().freeze().change("nested/c")
    scene.edit("nested/d", input="other")
    head = repo.commit().git("rev-parse", "HEAD")
    scene.approve(NESTED, "--traceeval-reason=second version")
    newest, frozen, oldest = traceeval("log").out.strip().split("\n\n")
    assert started <= datetime.fromisoformat(newest[:19] + "Z") <= datetime.now(UTC)
    before, after = (sha256(output("nested/c"))[7:17] for output in (first, changed))
    for fact in (AUTHOR, head[:12], "second version", "nested/*", f"nested/c  {before} -> {after}\n"):
        assert fact in newest
    assert newest.endswith("(new input)") and "froze run01" in frozen and oldest.count("  new  ") == 4


def test_a_key_shows_its_own_history_though_the_case_is_gone(project):
    scene = Scene(project).approve()
    scene.change("nested/c")
    scene.approve("--traceeval-reason=unrelated").remove("flat/a")
    scene.approve("--traceeval-reason=retired")
    for key in ("flat/a", "s/flat/a", "*/a"):
        out = traceeval("log", key).out
        assert out.index("removed  flat/a") < out.index("new      flat/a")
        assert "retired" in out and "unrelated" not in out and "flat/b" not in out
    done = traceeval("log", "flat/z")
    assert done.ret == 4 and "'flat/z'" in done.out


def test_a_long_entry_is_cut_and_says_how_to_see_it_all(project):
    Scene(project, [f"c/{number}" for number in range(12)]).approve()
    assert "2 more; give a suite's name" in traceeval("log").out
    assert traceeval("log", "s").out.count("  new  ") == 12


def test_an_empty_ledger_is_no_error_and_a_damaged_one_is_named(project):
    assert traceeval("log") == (0, "Nothing has been approved yet.\n")
    project.write("snapshots/s/.ledger/bad.json", "<<<<<<< HEAD\n")
    done = traceeval("log")
    assert done.ret == 4 and "snapshots/s/.ledger/bad.json" in done.out
