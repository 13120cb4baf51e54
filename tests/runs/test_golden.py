"""A project's own golden files as the approved run."""

import errno
import json
import os
import shutil

import pytest

from tests.cli.calling import traceeval
from tests.runs.goldens import PATHS, UPDATE, Goldens
from tests.runs.test_journal import killed_copies

LEAK = "scope-leakage"
CHANGED = ["unapproved-change"]
JSON = PATHS.replace(".output", ".json")


@pytest.fixture
def goldens(project):
    return Goldens(project)


def one_case(project, body, golden, settings=PATHS):
    """A suite whose only case is `in/a`, with this content in its golden file."""
    name = "in/a.json" if settings == JSON else "in/a.output"
    project.suite(body, {"in/a": "a", **({} if golden is None else {name: golden})}, settings)
    return project.path / "cases/s" / name


def run(project, *args):
    return project.run("--traceeval-in-process", *args)


def test_a_sound_project_passes_at_once_and_nothing_is_written_even_by_an_update(goldens):
    for args in ((), UPDATE):
        done, written = goldens.writes(*args)
        assert done.outcomes == dict.fromkeys(("in/a.c", "in/b.c", "in/sub/c.h"), "passed")
        assert (done.ret, written) == (0, [])
        assert not (goldens.project.path / "snapshots").exists()


def test_an_update_rewrites_only_the_changed_file_and_adds_one_ledger_entry(goldens):
    goldens.change("a.c")
    goldens.file("in/a.c.output").chmod(0o755)
    assert goldens.run().failing == {"in/a.c": CHANGED}
    done, written = goldens.writes("--snapshot-update")
    assert (done.ret, written) == (1, []) and "needs --traceeval-reason" in done.out
    done, written = goldens.writes(*UPDATE)
    assert (done.ret, written) == (0, ["in/a.c.output", "ledger"])
    assert goldens.file("in/a.c.output").read_bytes() == b"A.C\n!"
    assert os.access(goldens.file("in/a.c.output"), os.X_OK)
    assert goldens.run().ret == 0


def test_a_change_outside_the_scope_or_to_a_preserved_case_is_never_written(goldens):
    goldens.change("a.c", "b.c")
    done, written = goldens.writes(*UPDATE, "--traceeval-scope=in/a.c")
    assert (done.failing, written) == ({"in/b.c": [LEAK]}, [])
    goldens.settings('preserve = { approved = ["in/a.c"] }')
    done, written = goldens.writes(*UPDATE)
    assert (done.failing, written) == ({"in/a.c": [LEAK]}, [])


def test_a_golden_file_edited_to_match_is_a_leak_once_the_ledger_knows_it(goldens):
    goldens.change("a.c")
    goldens.run(*UPDATE)
    goldens.change()
    goldens.write("in/a.c.output", "A.C\n")
    assert goldens.run("--traceeval-scope=in/b.c").failing == {"in/a.c": [LEAK]}
    assert goldens.writes(*UPDATE)[1] == ["ledger"]
    assert goldens.run("--traceeval-scope=in/b.c").ret == 0


def test_a_frozen_run_holds_golden_files_and_inputs_that_were_edited_by_hand(goldens):
    assert goldens.run("--traceeval-freeze=run01").ret == 0
    goldens.settings('preserve = { run01 = ["*"] }')
    assert goldens.run().ret == 0
    goldens.change("a.c")
    goldens.write("in/a.c.output", "A.C\n!")
    goldens.write("in/b.c", "B.c\n")
    assert goldens.run().failing == {"in/a.c": [LEAK], "in/b.c": [LEAK]}


def test_review_approves_one_golden_file(goldens):
    goldens.change("a.c", "b.c")
    goldens.run()
    done = goldens.project.traceeval("review", "--accept", "in/b.c", "--reason", "meant")
    assert goldens.file("in/b.c.output").read_text() == "B.C\n!", done.stdout + done.stderr
    assert goldens.run().failing == {"in/a.c": CHANGED}


@pytest.mark.parametrize(
    ("files", "template", "golden"),
    [
        ("in/**/*.c", "{dir}/{stem}.out", "in/x/a.out"),
        ("in/**/*", "out/{stem}.png", "out/a.png"),
        ("in/**/*.c", "expected/{file}", "expected/in/x/a.c"),
        ("in/x/*.c", "../../expected/{name}.txt", "../../expected/a.c.txt"),
        ("*/x/*.c", "{dir}/../expected/{stem}", "in/expected/a"),
    ],
)
def test_a_golden_file_is_made_where_the_template_says_and_goes_with_its_input(
    project, files, template, golden
):
    settings = f'files = ["{files}"]\ngolden = "{template}"\n[fields]\ninput = "$file"'
    project.suite("return x", {"in/x/a.c": "a", "in/x/b.c": "b"}, settings)
    path = project.path / "cases/s" / golden
    assert run(project, "--snapshot-update").ret == 0
    assert path.read_text() == "in/x/a.c"
    (project.path / "cases/s/in/x/a.c").unlink()
    assert run(project).of_suites == ["unused-snapshot"]
    assert run(project, *UPDATE, "--traceeval-scope=in/x/b.c").of_suites == [LEAK]
    assert path.exists()
    assert run(project, *UPDATE).ret == 0
    assert not path.exists()
    assert [change["case"] for change in project.ledger()[-1]["changes"]] == ["in/x/a.c"]


def test_the_golden_files_of_inputs_that_are_left_out_are_never_removed(goldens):
    goldens.write("in/gone.h.output", "old")
    goldens.settings(rest=PATHS.replace('"in/**/*"', '"in/*.c", "!in/b.c"'))
    done, written = goldens.writes(*UPDATE)
    assert (done.ret, list(done.cases), written) == (0, ["in/a.c"], [])


def test_a_file_that_only_looks_like_a_golden_file_is_named_and_never_removed(goldens):
    for name in ("d", "e"):
        goldens.write(f"in/{name}", name)
    goldens.run("--snapshot-update")
    for name in ("d", "e"):
        goldens.file(f"in/{name}").unlink()
    for name in ("e", "notes"):
        goldens.write(f"in/{name}.output", "mine")
    done, written = goldens.writes(*UPDATE)
    assert (done.ret, done.of_suites, written) == (1, ["unused-snapshot"], ["in/d.output", "ledger"])
    assert "in/notes   cases/s/in/notes.output" in done.out
    traceeval("review", "--accept", "*", "--reason", "meant")
    goldens.file("in/e.output").unlink()
    goldens.settings(rest=PATHS.replace('"in/**/*"', '"in/**/*", "!in/notes.output"'))
    assert (goldens.run().ret, goldens.file("in/notes.output").read_text()) == (0, "mine")


def test_a_golden_file_is_unused_though_another_input_has_its_inputs_stem(project):
    files = {"in/a.json": "1", "in/a.yaml": "2"}
    project.suite(files=files, settings=PATHS.replace("$file", "$text"))
    run(project, "--snapshot-update")
    (project.path / "cases/s/in/a.json").unlink()
    assert run(project).of_suites == ["unused-snapshot"]
    assert run(project, *UPDATE).ret == 0
    assert sorted(project.tree("cases/s/in")) == ["a.yaml", "a.yaml.output"]


def test_the_subject_is_never_taken_for_a_golden_file_whose_input_is_gone(project):
    settings = 'files = ["*.in"]\ngolden = "{stem}.py"\n[fields]\ninput = "$text"'
    project.suite(files={"a.in": "a", "a.py": "a", "conftest.py": ""}, settings=settings)
    done = run(project, *UPDATE)
    assert done.ret == 0 and "nothing to approve" in done.out


def test_a_golden_file_is_neither_a_case_nor_a_test(project):
    settings = 'files = ["*/*"]\ngolden = "out/{name}"\n[fields]\ninput = "$text"'
    project.suite(files={"in/test_a.py": "1 / 0", "out/test_a.py": "1 / 0"}, settings=settings)
    done = run(project)
    assert (done.ret, done.outcomes) == (0, {"in/test_a": "passed"})


def test_a_missing_golden_file_is_named(goldens):
    goldens.file("in/a.c.output").unlink()
    assert (
        "There is no cases/s/in/a.c.output." in goldens.run().finding("in/a.c", "missing-snapshot")["message"]
    )


def test_two_cases_cannot_share_a_golden_file(goldens):
    goldens.write("in/a.h", "other")
    goldens.settings(rest=PATHS.replace("{file}", "{dir}/{stem}"))
    done = goldens.run(*UPDATE)
    assert done.failing == {"in/a.c": ["invalid-case"], "in/a.h": ["invalid-case"]}
    assert not goldens.file("in/a.output").exists()


@pytest.mark.parametrize("golden", [b"a\r\n", b"a", b"\xef\xbb\xbfa\n"])
def test_text_is_compared_verbatim(project, golden):
    one_case(project, r"return 'a\n'", golden)
    assert run(project).failing == {"in/a": CHANGED}


@pytest.mark.parametrize("data", [b"\xff\x00\r\n", "é\r\n".encode()])
def test_bytes_are_kept_verbatim(project, data):
    path = one_case(project, f"return {data!r}", b"\xff")
    assert run(project).failing == {"in/a": CHANGED}
    assert run(project, *UPDATE, "--traceeval-freeze=run01").ret == 0
    assert path.read_bytes() == data
    assert run(project, "--traceeval-against=run01").ret == 0


def test_a_json_file_is_a_value_to_a_subject_that_answers_with_one(project):
    path = one_case(project, "return {'a': 1, 'b': [2]}", b'\xef\xbb\xbf{"b":[2],\r\n"a":1}', JSON)
    assert run(project).ret == 0
    project.subject("return {'a': 1.0, 'b': [2]}")
    assert run(project).finding("in/a", "unapproved-change")["paths"] == ["$.a"]
    assert run(project, *UPDATE, "--traceeval-scope=path:$.a").ret == 0
    assert json.loads(path.read_text()) == {"a": 1.0, "b": [2]}


def test_a_json_file_is_text_to_a_subject_that_answers_with_text(project):
    path = one_case(project, """return '{"a":1}'""", '{"a":1}', JSON)
    assert run(project).ret == 0
    project.subject("""return '{"a": 1}'""")
    assert run(project).failing == {"in/a": CHANGED}
    assert run(project, *UPDATE).ret == 0
    assert path.read_text() == '{"a": 1}'
    assert run(project, "--traceeval-scope=new:$.b").ret == 0


def test_a_string_is_the_value_or_the_text_of_a_json_file_and_the_file_keeps_its_form(project):
    # The file that there is, the string that passes, another string, and the file that approving it leaves.
    rows = [
        (b'"\\u00e9\\n"\r\n', "é\n", "b\n", b'"b\\n"\n'),
        (b'"1"', "1", "[2]", b'"[2]"\n'),
        (b'"\\u0000"', "\0", "", b'""\n'),
        (b'"a"', '"a"', '"b"', b'"b"'),
        (b'"a"\n', '"a"\n', '"a" ', b'"a" '),
        (b"// not JSON", "// not JSON", "// nor this", b"// nor this"),
        (None, None, "42", b'"42"\n'),
        (None, None, "[1]", b"[1]"),
        (None, None, "a: 1\n", b"a: 1\n"),
    ]
    files = {f"in/{n}": "" for n in range(len(rows))}
    files |= {f"in/{n}.json": row[0] for n, row in enumerate(rows) if row[0]}
    project.suite(f"return {[row[1] for row in rows]}[int(x[3:])]", files, JSON)
    assert run(project).failing == {f"in/{n}": ["missing-snapshot"] for n in (6, 7, 8)}
    project.subject(f"return {[row[2] for row in rows]}[int(x[3:])]")
    assert len(run(project).failing) == len(rows)
    assert run(project, *UPDATE).ret == 0
    assert [project.tree("cases/s/in")[f"{n}.json"] for n in range(len(rows))] == [row[3] for row in rows]
    assert run(project, "--traceeval-scope=in/0", "--traceeval-freeze=run01").ret == 0
    assert run(project, "--traceeval-against=run01").ret == 0


def test_a_value_is_not_written_into_a_file_of_text(project):
    path = one_case(project, "return [1]", "[1]")
    done = run(project, *UPDATE)
    assert "invalid-output" in done.failing["in/a"] and "end `golden` in .json" in done.out
    assert path.read_text() == "[1]"


def test_a_text_command_is_held_to_its_golden_stdout_and_to_exit_code_0(goldens):
    def command(script):
        subject = f'[subjects.c]\nio = "text"\ncommand = ["sh", "-c", "{script}", "{{file}}"]'
        goldens.write("traceeval.toml", f"repeat = 1\n{PATHS}\n{subject}")

    command("tr a-z A-Z < $0")
    assert goldens.run().ret == 0
    command("tr a-z A-Z < $0; exit 3")
    done, written = goldens.writes(*UPDATE)
    assert (done.failing["in/a.c"], written) == (["invalid-output", "unapproved-change"], [])


def test_a_store_moves_into_golden_files_with_one_update(project):
    project.suite("return x", {"a.txt": "a"}, 'files = ["*.txt"]\n[fields]\ninput = "$text"')
    run(project, "--snapshot-update")
    project.settings('files = ["*.txt"]\ngolden = "{stem}.out"\n[fields]\ninput = "$text"')
    assert run(project, "--snapshot-update").ret == 0
    assert (project.stored(), (project.path / "cases/s/a.out").read_text()) == ({}, "a")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('golden = "{key}.out"', "{key} is not one of"),
        ('golden = "out.txt"', "must hold {file}"),
        ('golden = "/out/{file}"', "from the suite's root"),
        ('golden = "{file}.out"\nsnapshot = false', "not snapshot = false"),
    ],
)
def test_a_template_that_cannot_work_is_refused_with_its_line(project, line, cause):
    project.suite(files={"a.json": {"input": 1}}, settings=line)
    done = run(project)
    assert done.ret == 4 and "traceeval.toml:2: golden: " in done.out and cause in done.out


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_all_golden_files_old_or_all_new(goldens, tmp_path):
    project = goldens.project
    goldens.file("in/sub/c.h.output").unlink()
    goldens.run("--snapshot-update")
    old = project.tree("cases/s/in")
    goldens.change("a.c", "b.c")
    goldens.file("in/sub/c.h").unlink()
    del old["sub/c.h"]
    new = {"a.c": b"a.c\n", "b.c": b"b.c\n", "a.c.output": b"A.C\n!", "b.c.output": b"B.C\n!"}
    codes = []
    for copy in killed_copies(project, tmp_path, *UPDATE):
        for folder in ("snapshots", "cases"):
            shutil.rmtree(project.path / folder, ignore_errors=True)
            if (copy / folder).exists():
                shutil.copytree(copy / folder, project.path / folder)
        codes.append(goldens.run().ret)
        assert (project.tree("cases/s/in"), len(project.ledger())) == ((old, 1) if codes[-1] else (new, 2))
    assert codes == sorted(codes, reverse=True) and min(codes.count(0), codes.count(1)) >= 5


def test_a_journal_may_name_no_file_outside_the_store_and_the_golden_files(goldens):
    journal = {"format": 2, "writes": [], "removals": ["../../pytest.ini"]}
    goldens.project.write("snapshots/s/.journal", journal)
    assert "which is not in the store" in goldens.run().out
    assert (goldens.project.path / "pytest.ini").exists()


def test_golden_files_on_another_disk_are_written_too(goldens, monkeypatch):
    def replace(source, target, real=os.replace):
        if str(target).endswith(".output") and ".staging" in str(source):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    goldens.change("a.c")
    assert goldens.run(*UPDATE).ret == 0
    assert goldens.file("in/a.c.output").read_text() == "A.C\n!"


def test_approving_one_case_does_not_change_another_through_a_link(goldens):
    goldens.write("in/twin.c", "a.c\n")
    goldens.file("in/twin.c.output").symlink_to("a.c.output")
    goldens.change("a.c")
    done, written = goldens.writes(*UPDATE)
    assert (done.ret, written) == (1, []) and "twin.c.output is a link" in done.out
    goldens.change("a.c", "twin.c")
    assert (goldens.run(*UPDATE).ret, goldens.run().ret) == (0, 0)


def test_a_file_that_a_golden_file_links_to_is_never_removed(goldens):
    goldens.file("in/a.c.output").rename(goldens.file("in/shared.output"))
    goldens.file("in/a.c.output").symlink_to("shared.output")
    done, written = goldens.writes(*UPDATE)
    assert (done.ret, written) == (0, [])


VALUE, TEXT = "return {'n': 1}", r"""return '{\n  "n": 1\n}\n'"""


@pytest.mark.parametrize(
    ("first", "then"), [(VALUE, TEXT), (TEXT, VALUE), ("return 'a'", r"""return '"a"\n'""")]
)
def test_a_string_is_not_the_value_that_it_spells(project, first, then):
    path = one_case(project, first, None, JSON)
    run(project, "--snapshot-update")
    data = path.read_bytes()
    project.subject(then)
    assert run(project).failing == {"in/a": CHANGED} and run(project, "--snapshot-update").ret == 1
    assert (run(project, *UPDATE).ret, run(project).ret, path.read_bytes()) == (0, 0, data)


def test_a_file_that_could_hold_either_is_settled_by_a_plain_update_and_not_rewritten(project):
    path = one_case(project, VALUE, '{"n":1}', JSON)
    assert (run(project, "--snapshot-update").ret, path.read_text()) == (0, '{"n":1}')
    project.subject("""return '{"n":1}'""")
    assert run(project).failing == {"in/a": CHANGED}


@pytest.mark.parametrize(
    ("body", "golden", "settings", "cause"),
    [
        (VALUE, b'{\n"n": 1,\n}', JSON, "in/a.json:2: JSON allows no trailing comma"),
        ("return 'a'", "a".encode("utf-16"), PATHS, "it is in UTF-16"),
        ("return 'é'", b"\xe9", PATHS, "byte 0xe9 is not valid UTF-8"),
    ],
)
def test_a_golden_file_that_cannot_be_read_is_named_as_the_cause(project, body, golden, settings, cause):
    one_case(project, body, golden, settings)
    assert cause in run(project).finding("in/a", "unapproved-change")["message"]
    assert (run(project, *UPDATE).ret, run(project).ret) == (0, 0)


@pytest.mark.parametrize(("old", "new"), [("'ab'", "b'ab'"), ("b'ab'", "'ab'")])
def test_text_and_its_bytes_differ_once_an_approval_has_told_which_it_is(project, old, new):
    one_case(project, f"return {old}", b"")
    assert run(project, *UPDATE).ret == 0
    project.subject(f"return {new}")
    assert run(project).failing == {"in/a": CHANGED}
    assert (run(project, *UPDATE).ret, run(project).ret) == (0, 0)
