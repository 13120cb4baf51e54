import re

from tests.gate.scene import LEAK, NESTED, Scene, changed, sha256

SCOPE = '[scope]\nagainst = "run01"\ncases = ["nested/*"]\n'


def printed_blocks(run):
    """As they are on the screen, with a cause filled in."""
    blocks = re.findall(r"^ *\[\[scope\.explained\]\]\n(?:.*\n){2}.*cause.*\n", run.out, re.MULTILINE)
    return re.sub(r"cause = .*", 'cause = "a new tie-break"', "".join(dict.fromkeys(blocks)))


def test_the_printed_block_makes_that_one_output_a_note(project):
    scene = Scene(project).approve().freeze()
    scene.settings(SCOPE)
    scene.change("flat/a")
    block = printed_blocks(scene.run())
    assert sha256(changed("flat/a")) in block
    scene.settings(SCOPE + block)
    run = scene.approve().run()
    assert (run.ret, run.notes) == (0, {"flat/a": [LEAK]})
    assert "a new tie-break" in run.finding("flat/a", LEAK)["message"]

    scene.answer({"flat/a": "yet another", "flat/b": changed("flat/a")})
    assert scene.refused().failing == {"flat/a": [LEAK], "flat/b": [LEAK]}

    scene.answer({"another": changed("flat/a")})
    scene.edit("flat/a", input="another")
    assert scene.refused().failing["flat/a"] == [LEAK]


def test_an_explained_output_must_still_be_approved(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.settings(printed_blocks(scene.run(NESTED)))
    run = scene.run(NESTED)
    assert (run.failing, run.notes) == ({"flat/a": ["unapproved-change"]}, {"flat/a": [LEAK]})
    assert scene.approve(NESTED).stored()["flat/a"] == changed("flat/a")


def test_a_block_pasted_for_a_flags_scope_does_not_put_later_changes_under_a_scope(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.settings(printed_blocks(scene.run(NESTED)))
    scene.approve(NESTED).change("nested/c")
    assert scene.run().failing == {"nested/c": ["unapproved-change"]}


def test_the_block_can_be_pasted_whatever_the_key_holds(project):
    keys = ['flat/say "hi"', "flat/back\\slash", "flat/é 😀", "flat/two\nlines", "flat/tab\t😀", "flat/[*]"]
    scene = Scene(project, [*keys, "nested/c"]).approve().freeze()
    scene.settings(SCOPE)
    scene.change(*keys)
    scene.settings(SCOPE + printed_blocks(scene.run()))
    assert scene.approve().run().notes == {key: [LEAK] for key in keys}


def test_a_preserved_case_cannot_be_explained(project):
    scene = Scene(project).approve().freeze()
    scene.settings(SCOPE)
    scene.change("flat/a")
    block = printed_blocks(scene.run())
    assert block
    scene.settings('preserve = { run01 = ["flat/a"] }\n' + SCOPE + block)
    run = scene.refused()
    assert run.failing == {"flat/a": [LEAK]}
    assert "scope.explained" not in run.out
