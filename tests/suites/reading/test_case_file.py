import json
import re

import pytest

A, B = {"id": "a", "input": 1}, {"id": "b", "input": 2}


def inputs(cases):
    assert [case.problem for case in cases.values() if case.problem] == []
    return {key: case.input for key, case in cases.items()}


def problems(cases):
    assert {case.problem.name for case in cases.values() if case.problem} == {"invalid-case"}
    return [case.problem.message for case in cases.values() if case.problem]


def test_every_shape_of_file_gives_its_keys(cases_of):
    files = {
        "list.json": [A, B],
        "lines.jsonl": f"{json.dumps(A)}\n{json.dumps(B)}\n",
        "one.json": A,
        "object.json": {"cases": [A]},
        "deep/er/v1.2.json": [{"id": 7, "input": None}],
        "groups.json": [{"id": "g", "cases": [A, {"id": "h", "cases": [B]}]}, {"cases": [B]}],
    }
    assert inputs(cases_of(files)) == {
        "list/a": 1,
        "list/b": 2,
        "lines/a": 1,
        "lines/b": 2,
        "one": 1,
        "object/a": 1,
        "deep/er/v1.2/7": None,
        "groups/g/a": 1,
        "groups/g/h/b": 2,
        "groups/b": 2,
    }


def test_a_member_inherits_from_its_group_and_leaves_its_siblings_alone(cases_of):
    group = {"input": 0, "tags": ["t"], "skip": "later", "xfail": "known"}
    members = [{"id": "own", "input": 1, "tags": ["u"], "skip": False, "xfail": False}, {"id": "heir"}]
    cases = cases_of({"f.json": [{**group, "cases": members}, A]})
    seen = {key: (c.input, set(c.tags), c.skip, c.xfail and c.xfail.reason) for key, c in cases.items()}
    assert seen == {
        "f/own": (1, {"t", "u"}, None, None),
        "f/heir": (0, {"t"}, "later", "known"),
        "f/a": (1, set(), None, None),
    }


def test_a_missing_or_repeated_id_gets_a_hash_that_survives_reordering(cases_of):
    entries = [{"input": 1}, {"input": 1.0}, {"input": True}, A, {"id": "a", "input": {"x": 1, "y": 2}}, B]
    before = inputs(cases_of({"f.json": entries}))
    entries[4] = {"id": "a", "input": {"y": 2, "x": 1}, "expected": "new"}
    after = inputs(cases_of({"f.json": entries[::-1]}))
    assert len(before) == 6
    assert json.dumps(before, sort_keys=True) == json.dumps(after, sort_keys=True)
    assert "f/b" in before
    assert "f/a" not in before


def test_true_twins_are_numbered(cases_of):
    first, *others = cases_of({"f.json": [A, A, A]})
    assert others == [f"{first}~2", f"{first}~3"]


def test_ids_that_spell_one_key_are_kept_apart(cases_of):
    [hashed] = cases_of({"f.json": [{"input": 0}]})
    ids = [1, "1", "g/a", hashed.removeprefix("f/")]
    entries = [{"input": 0}, {"id": "g", "cases": [A]}, *({"id": id, "input": 5} for id in ids)]
    assert sorted(inputs(cases_of({"f.json": entries})).values()) == [0, 1, 5, 5, 5, 5]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"input": 1, "expceted": 1}, "'expceted'. Did you mean 'expected'"),
        ({"input": 1, "Expected": 1}, "Did you mean 'expected'"),
        ({"input": 1, "expceted": 1, "xfail": "known"}, "Did you mean 'expected'"),
        ({"inptu": 1}, "Did you mean 'input'"),
        ({"expected": 1}, "no input"),
        (3, "a case is an object"),
        ([A], "a case is an object"),
        ({"cases": {"a": A}}, "cases: must be a list"),
        ({"input": 1, "id": ["x"]}, "id: must be"),
        ({"input": 1, "tags": [1]}, "tags: must be"),
        ({"input": 1, "any_of": []}, "any_of: must be a list"),
        ({"input": 1, "any_of": "ab"}, "any_of: must be a list"),
        ({"input": 1, "skip": 0}, "skip: must be"),
        ({"input": 1, "xfail": {"findings": ["unsettled"]}}, "needs the key 'reason'"),
        ({"input": 1, "xfail": {"reason": "r", "finding": ["unsettled"]}}, "Did you mean 'findings'"),
        ({"input": 1, "settle": "yes"}, "settle: must be"),
        ({"input": 1, "variants": ["shuffle"]}, "'shuffle'"),
        ({"input": 1, "variants": [{"inptu": 1}]}, "Did you mean 'input'"),
        ({"expceted": 1, "cases": [{"input": 1}]}, "Did you mean 'expected'"),
    ],
)
def test_a_bad_entry_is_invalid_with_its_line_and_spoils_no_other(cases_of, entry, cause):
    cases = cases_of({"f.json": f"[\n{json.dumps(A)},\n{json.dumps(entry)},\n{json.dumps(B)}\n]"})
    [message] = problems(cases)
    assert re.match(rf"s/f.json:3: .*{cause}", message)
    assert [(cases[key].problem, cases[key].line) for key in ("f/a", "f/b")] == [(None, 2), (None, 4)]


def test_a_description_and_x_fields_are_free(cases_of):
    assert inputs(cases_of({"f.json": [{**A, "description": "d", "x-owner": {}}]})) == {"f/a": 1}


@pytest.mark.parametrize("name", ["f.json", "f.jsonl"])
def test_a_repeated_key_spoils_its_own_case_alone_unless_that_is_skipped(cases_of, name):
    lines = [
        '{"id": "field", "input": 1, "expected": 1, "expected": 2}',
        '{"id": "deep", "input": [{"op": 1, "op": 2}]}',
        '{"id": "g", "input": {"op": 1, "op": 2}, "cases": [{"id": "heir"}]}',
        '{"id": "skipped", "input": {"op": 1, "op": 2}, "skip": true}',
        '{"id": "clean", "input": {"op": 1}}',
    ]
    cases = cases_of({name: "\n".join(lines) if name == "f.jsonl" else "[" + ",\n".join(lines) + "]"})
    assert problems(cases) == [
        f"s/{name}:{line}: the key {key!r} appears twice in one object"
        for line, key in [(1, "expected"), (2, "op"), (3, "op")]
    ]


def test_a_second_list_of_cases_does_not_silently_replace_the_first(cases_of):
    [message] = problems(cases_of({"f.json": '{"cases": [{"input": 1}], "cases": [{"input": 2}]}'}))
    assert "'cases' appears twice" in message


def test_a_bad_line_of_json_lines_spoils_no_other(cases_of):
    cases = cases_of({"f.jsonl": f'{json.dumps(A)}\n\n{{"input": 1,}}\n{json.dumps(B)}'})
    assert problems(cases) == ["s/f.jsonl:3: JSON allows no trailing comma; remove it"]
    assert (cases["f/a"].input, cases["f/b"].input) == (1, 2)


def test_fields_map_another_projects_names(cases_of):
    fields = '[fields]\ncases = "tests"\nid = "description"\ninput = ["schema", "data"]\nskip = "off"'
    tests = [{"description": "null", "data": None, "note": 1}, {"description": "absent", "off": True}]
    cases = cases_of({"f.json": [{"description": "g", "schema": False, "tests": tests}]}, fields)
    assert inputs(cases) == {"f/g/null": {"schema": False, "data": None}, "f/g/absent": {"schema": False}}
    assert [bool(case.skip) for case in cases.values()] == [False, True]


def test_one_of_our_names_that_is_mapped_to_the_input_loses_its_own_meaning(cases_of):
    entry = {"id": "a", "skip": 5, "error": "x", "cases": [1]}
    [case] = cases_of({"f.json": [entry]}, '[fields]\ninput = ["skip", "error", "cases"]').values()
    assert (case.input, case.skip, case.expectation) == ({"skip": 5, "error": "x", "cases": [1]}, None, None)


def test_an_entry_with_none_of_the_mapped_input_is_invalid(cases_of):
    [message] = problems(cases_of({"f.json": [A]}, '[fields]\ninput = ["doc", "patch"]'))
    assert "no doc or patch" in message


def test_a_dollar_makes_each_whole_file_one_input(cases_of):
    files = {"list.json": [A], "object.json": {"cases": [A], "skip": True}, "number.json": 3}
    cases = cases_of(files, '[fields]\ninput = "$"')
    assert inputs(cases) == {name.removesuffix(".json"): value for name, value in files.items()}
    assert not cases["object"].skip


def test_dollar_text_makes_each_files_text_one_input(cases_of):
    files = {"a.txt": " é \n\n", "empty.txt": "", "b.json": "{not json", "wide.txt": "é".encode("utf-16")}
    cases = cases_of(files, 'files = ["*.txt", "*.json"]\n[fields]\ninput = "$text"')
    assert inputs(cases) == {"a": " é \n\n", "empty": "", "b": "{not json", "wide": "é"}


def test_a_git_lfs_pointer_is_not_taken_for_a_files_text(cases_of):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    [message] = problems(cases_of({"a.txt": pointer}, 'files = ["*.txt"]\n[fields]\ninput = "$text"'))
    assert "git lfs pull" in message


@pytest.mark.parametrize("field", ["skip", "error", "xfail"])
def test_the_word_false_in_quotes_does_not_switch_a_field_on(cases_of, field):
    [case] = cases_of({"f.json": {"input": 1, field: "false"}}).values()
    assert case.problem or not (case.skip or case.expectation or case.xfail)


def test_json_lines_cut_down_to_nothing_is_refused_as_an_empty_json_file_is(cases_of):
    [message] = problems(cases_of({"f.jsonl": "", "g.json": A}))
    assert re.match("s/f.jsonl:1: .*empty", message)


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("f.json", f"{json.dumps(A)}\n{json.dumps(B)}\n", ".jsonl"),
        ("f.jsonl", json.dumps([A, B], indent=1), ".json"),
    ],
    ids=["lines", "list"],
)
def test_a_file_with_the_other_extension_is_told_so_once(cases_of, name, text, advice):
    [message] = problems(cases_of({name: text}))
    assert advice in message.partition(": ")[2]


def test_an_empty_group_with_an_expectation_is_not_dropped(project):
    project.suite(files={"a.json": [{"id": "g", "cases": [], "input": 1, "expected": 5}]})
    assert project.run().failing == {"a/g": ["invalid-case"]}
