"""`edit:` lets one text be replaced and nothing else. `input:` chooses cases by what they are given."""

import shutil
import subprocess

import pytest

from tests.cli.calling import traceeval
from tests.explore.exploration import explore, pair, saved
from tests.gate.checkout import GATE, Checkout
from tests.gate.scene import LEAK, Scene

EDIT = "--traceeval-scope=edit:||=>+"
CHANGE = "unapproved-change"
CHANGES = {
    "all": ("a || b || c", "a + b + c", CHANGE),
    "some": ("a || b || c", "a || b + c", CHANGE),
    "deep": ({"q": ["x\na||b\n"]}, {"q": ["x\na+b\n"]}, CHANGE),
    "id": ([{"id": "a||b", "n": 1}], [{"id": "a+b", "n": 1}], CHANGE),
    "id-and-more": ([{"id": "a||b", "n": 1}], [{"id": "a+b", "n": 2}], LEAK),
    "and-more": ("a || b, f(x, 1)", "a + b, f(x)", LEAK),
    "other": ("a || b", "a - b", LEAK),
    "backwards": ("a + b", "a || b", LEAK),
    "blank": ("a || b", "a + b\n", LEAK),
    "number": ({"q": "||", "n": 1}, {"q": "+", "n": 1.0}, LEAK),
    "key": ({"||": 1}, {"+": 1}, LEAK),
    "member": (["||"], ["+", "+"], LEAK),
    "sorted-anew": ({"set": ["a||b", "a=b", "c"]}, {"set": ["a+b", "a=b", "c"]}, CHANGE),
    "id-sorted-anew": ({"set": [{"id": "||"}, {"id": "="}]}, {"set": [{"id": "+"}, {"id": "="}]}, CHANGE),
    "one-for-two": ({"set": ["||", "="]}, {"set": ["+", "+", "="]}, LEAK),
    "in-another-member": (
        {"set": [{"a": ["||"], "id": "x"}, {"a": [], "id": "y"}]},
        {"set": [{"a": [], "id": "x"}, {"a": ["+"], "id": "y"}]},
        LEAK,
    ),
    "error": ("a || b", "raise", LEAK),
}


def starting(project, **outputs):
    scene = Scene(project, [f"c/{name}" for name in outputs])
    give(scene, **outputs)
    return scene.approve()


def give(scene, **outputs):
    scene.answer({f"c/{name}": output for name, output in outputs.items()})


def leaks(run):
    return sorted(key for key, names in run.failing.items() if LEAK in names)


@pytest.mark.parametrize("in_settings", [False, True])
def test_an_output_may_differ_only_by_replacing_that_text(project, in_settings):
    scene = starting(project, **{name: old for name, (old, _, _) in CHANGES.items()})
    give(scene, **{name: new for name, (_, new, _) in CHANGES.items()})
    scene.settings('unordered = ["$.set"]\n' + '[scope]\nedits = ["||=>+"]' * in_settings)
    run = scene.refused(*([] if in_settings else [EDIT]))
    assert leaks(run) == sorted(f"c/{name}" for name, (_, _, name_of) in CHANGES.items() if name_of == LEAK)
    assert '"a + b, f(x, 1)" -> "a + b, f(x)"' in run.finding("c/and-more", LEAK)["message"]


def test_a_glob_and_a_path_each_narrow_an_edit(project):
    scene = starting(project, a={"x": "||", "y": "||"}, b={"x": "||"}, c={"x": "||"}, z={"x": "||"})
    give(scene, a={"x": "+", "y": "+"}, b={"x": "+"}, c={"x": "other"}, z={"x": "+"})
    run = scene.run(EDIT, "--traceeval-scope=path:$.x", *(f"--traceeval-scope=c/{name}" for name in "abc"))
    assert leaks(run) == ["c/a", "c/c", "c/z"]


def test_an_edit_lifts_no_preserve(project):
    scene = starting(project, a="||")
    scene.settings('preserve = { approved = ["c/a"] }')
    give(scene, a="+")
    assert leaks(scene.refused(EDIT)) == ["c/a"]


def test_an_input_is_matched_as_text_as_json_or_by_a_string_within(project):
    inputs = {"text": "SELECT a", "within": {"sql": "SELECT b"}, "json": {"kind": 7}, "out": "-- SELECT"}
    project.suite("return 1", {"c.json": [{"id": id, "input": value} for id, value in inputs.items()]})
    project.approve("--traceeval-in-process")
    project.subject("return 2")
    project.settings("[scope]\ninputs = ['^SELECT', '\"kind\": 7']")
    assert leaks(project.run("--traceeval-in-process")) == ["c/out"]


@pytest.mark.parametrize("form", ["$file", "$dir"])
def test_a_file_is_searched_by_what_it_holds_and_never_by_its_path(project, quick, form):
    texts = {"holds": "\ufeffSELECT", "SELECT": "no", "gone-SELECT": "nor"}
    files = {f"in/{name}{'/f' * (form == '$dir')}": text for name, text in texts.items()}
    project.suite("return 1", files, f'root = "in"\nfiles = "*"\nfields.input = "{form}"')
    project.approve("--traceeval-freeze=v1")
    project.subject("return 2")
    gone = project.path / "cases/s/in/gone-SELECT"
    shutil.rmtree(gone) if form == "$dir" else gone.unlink()
    run = project.run("--traceeval-scope=input:^SELECT|[/-]SELECT", "--traceeval-against=v1")
    assert leaks(run) == ["SELECT"] and LEAK in run.of_suites
    assert "does not keep the old input" in run.out


def test_no_new_input_brings_a_case_into_the_scope(project):
    scene = starting(project, a=1, b=1)
    scene.edit("c/b", input="c/a too")
    assert leaks(scene.refused("--traceeval-scope=input:c/a")) == ["c/b"]


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        ("edit:a", "OLD=>NEW"),
        ("edit:a=>b=>c", "one =>"),
        ("edit:a=>a", "with itself"),
        ("input:(", "not a regular expression"),
        ("input:nowhere", "selects no case"),
    ],
)
def test_a_scope_that_cannot_be_meant_is_a_usage_error(project, scope, cause):
    run = Scene(project).run(f"--traceeval-scope={scope}")
    assert run.ret == 4 and cause in run.out


def test_review_holds_to_both_and_the_ledger_keeps_them(project):
    scene = starting(project, a="x || y", b="x || y")
    flags = EDIT, "--traceeval-scope=input:a$"
    give(scene, a="x + z")
    scene.run(*flags)
    assert traceeval("review", "--accept=*", "--reason=x").ret == 1
    give(scene, a="x + y")
    scene.run(*flags)
    assert traceeval("review", "--accept=*", "--reason=x").ret == 0
    assert project.ledger()[-1]["scope"] == {"against": "approved", "inputs": ["a$"], "edits": ["||=>+"]}
    assert "||=>+" in traceeval("log").out


def test_the_git_gate_holds_a_branch_to_the_edits_that_it_was_approved_under(project, monkeypatch):
    scene = starting(project, a="x || y", b="x || y", c="x || y")
    Checkout(project, monkeypatch).branch()
    give(scene, a="x + y", b="x + y")
    scene.approve(EDIT)
    give(scene, a="x plus y")
    scene.approve("--traceeval-scope=edit:+=>plus", "--traceeval-scope=input:a$")
    assert scene.run(GATE).ret == 0
    give(scene, b="x plus y", c="x + z")
    scene.approve()
    assert leaks(scene.run(GATE)) == ["c/b", "c/c"]


def test_explore_finds_what_differs_beyond_the_edit_and_a_fix_passes_the_saved_case(project):
    sound = "return f'{x} + 1'"
    settings = '[scope]\nedits = ["||=>+"]'
    pair(project, sound, "return f'{x} || 1'", ["abc"], settings)
    assert explore("--against-subject=old", "--examples=20").ret == 0
    project.subject("return f'{x} + 1' + ('' if x else '!')")
    assert list(explore("--against-subject=old", "--examples=60", "--save").finds) == [LEAK]
    assert [case["expected"] for case in saved(project).values()] == [" + 1"]


@pytest.mark.slow
def test_explore_lets_an_input_that_matches_change(project):
    pair(project, "return x.replace('a', 'b')", inputs=["banana"], settings="[scope]\ninputs = ['a']")
    assert explore("--against-subject=old", "--examples=20").ret == 0
    pair(project, "return x.replace('a', 'b')", inputs=["banana"], settings="[scope]\ninputs = ['^ban']")
    assert list(explore("--against-subject=old", "--examples=60").finds) == [LEAK]


def test_an_input_that_is_a_file_is_matched_by_its_text(project):
    settings = 'files = ["*.sql"]\n[fields]\ninput = "$file"'
    project.suite("return 1", {"a.sql": "SELECT a || b", "b.sql": "SELECT 1"}, settings)
    project.approve("--traceeval-in-process")
    project.subject("return 2")
    assert leaks(project.run("--traceeval-in-process", r"--traceeval-scope=input:\|\|")) == ["b.sql"]


def test_neither_deselecting_nor_removing_the_case_that_leaks_gets_round_an_edit(project):
    scene = starting(project, a="x || y", b="x || y")
    give(scene, a="x + y", b="x + z")
    assert "must run" in scene.refused(EDIT, "-k", "s/c/a").out
    scene.remove("c/b")
    assert LEAK in scene.refused(EDIT).of_suites


@pytest.mark.parametrize(("old", "new"), [("\t", "    "), ("\\", "/"), ("", "\n::error::'é'\x1b ##[x]")])
def test_the_printed_commands_give_a_shell_the_very_edit_on_one_line(project, old, new):
    scene = starting(project, a=f"x{old}(")
    give(scene, a=f"x{new}(")
    scope = f"edit:{old}=>{new}"

    def words(out, lead):
        line = next(line for line in out.split("\n") if lead in line).partition(lead)[2]
        assert line.isprintable() and "##[" not in line
        said = subprocess.run(["bash", "-c", f"printf '%s\\0' {line}"], capture_output=True, check=True)
        return said.stdout.decode().split("\0")[:-1]

    run = scene.run(f"--traceeval-scope={scope}")
    assert run.failing == {"c/a": [CHANGE]}
    assert not any(line.lstrip().startswith("::") for line in run.out.split("\n"))
    assert words(run.out, "cause it: ") == ["traceeval", "why", "s", "--scope", scope]
    assert words(run.out, "--snapshot-update ")[0] == f"--traceeval-scope={scope}"
    # Review adds its neighbours to an edit of blanks or of nothing, which would be allowed anywhere.
    offered = words(traceeval("review", "--list").out, "only this: pytest ")
    assert offered == ["--traceeval-scope", scope if old.strip() else f"edit:x{old}(=>x{new}("]
    assert scene.run(*offered).failing == {"c/a": [CHANGE]}
