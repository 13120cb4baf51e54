"""Expected values are those of YAML 1.2.2, section 10.3 (the core schema)."""

import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from pytest_traceeval.suites.reading.yaml_documents import read
from pytest_traceeval.values.limits import Limits
from pytest_traceeval.values.reading import Unreadable
from tests.values.strategies import any_values, exact, values

TEXTS = "no Yes on OFF y 2001-12-14 2001-12-14T21:59:43Z 1_000 1:30 0b11 -0x1 0O7 tRUE nULL 1e . = ١٢ inf"
MEANINGS = {
    **{text: text for text in TEXTS.split()},
    **dict.fromkeys(["", "~", "null", "NULL", "!!null ''"]),
    **{"true": True, "False": False, "010": 10, "+12": 12, "0o17": 15, "0x1F": 31, "9" * 30: 10**30 - 1},
    **{"1.": 1.0, ".5": 0.5, "-0.0": -0.0, "1e3": 1000.0, "+12e03": 12000.0},
    **{"'1'": "1", '"null"': "null", "!!str 1": "1", "! 1": "1", "!!float 1": 1.0, "!!int '1'": 1},
    **{"|\n  1": "1\n", ">-\n  true": "true", '"\\ud83d\\ude00"': "😀", '"\\ud83d"': "\ud83d"},
    '"a \x85 \u2028 \u2029 \ue000\\ue001\\N"': "a \x85 \u2028 \u2029 \ue000\ue001\x85",
    "{200: a, 1.10: b, null: c, '<<': d}": {"200": "a", "1.10": "b", "null": "c", "<<": "d"},
    "[&a {x: 1, y: 1}, {y: 2, <<: [*a, {x: 3, z: 3}]}]": [{"x": 1, "y": 1}, {"x": 1, "y": 2, "z": 3}],
    "[&a 1, *a, &a [&a 2], *a]": [1, 1, [2], 2],
    "1\n---\n# nothing more": 1,
}


def value_of(text, **limits):
    return read(text, Limits(**limits)).value


def test_values_mean_what_the_core_schema_says():
    assert {text: exact(value_of(f"a: {text}\n")["a"]) for text in MEANINGS} == exact(MEANINGS)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# only this\n---\n", 1, "it is empty"),
        ("a: 1\nb: -.inf", 2, "-.inf is not a number that JSON can hold"),
        ("a: 1\nb: 1e999", 2, "not a number that JSON can hold"),
        pytest.param("a: 1\nb: 0x" + "f" * 5000, 2, "not a number that JSON can hold", id="long number"),
        ("a: 1\nb: !!python/name:len ''", 2, "no tag !!python/name:len"),
        ("a: 1\nb: !!set {c}", 2, "no tag !!set"),
        ("a: 1\nb: !!int x", 2, "'x' is not a !!int"),
        ("a: 1\nb: {{ name }}", 2, "a key must be text"),
        ("a: 1\nb: *c", 2, "no anchor &c"),
        ("a: &a\n  - *a", 2, "cycle"),
        ("a: 1\n<<: 2", 2, "<< merges a mapping"),
        ("a: 1\n---\na: 2", 3, "second YAML document"),
        ("%YAML 1.1\n---\na: no", 2, "only YAML 1.2"),
        ("%YAML 1.3\n---\na: no", 1, "YAML"),
        ("a:\n\tb: 1", 2, "not tabs"),
        ("- id:\xa0a\n  input: 1", 2, "line 1 has a no-break space"),
        ("a: 1\nb: 'c\nd: 2\n", 4, "from line 2"),
        ("a: 1\nb: c: d", 2, "at column 5"),
        ("a: 1\nb: \x1b", 2, "U+001B"),
        ('a: 1\nb: "\\UFFFFFFFF"', 2, "not valid YAML"),
        ("a: [b\n<<<<<<< HEAD\nc\n=======\nd\n>>>>>>> other\n]", 2, "merge conflict"),
    ],
)
def test_what_json_cannot_hold_or_yaml_does_not_allow_is_refused_with_its_line(text, line, cause):
    with pytest.raises(Unreadable) as refusal:
        value_of(text)
    assert cause in refusal.value.cause
    assert refusal.value.line == line


GROUPS = """\
# A comment.
tags: [all]
cases:
  - id: a
    input: &shared {n: 1}

  - id: group
    cases:
      - {id: b, input: *shared}
      - id: twice
        input: &bad {n: 1, "n": 2}
      - {id: skipped, skip: true, input: *bad}
      - {id: merged, input: {<<: *bad}}
  - id: misspelt
    input: 1
    expceted: 2
"""


@pytest.mark.parametrize(
    "saved",
    [GROUPS.encode(), GROUPS.encode("utf-8-sig"), GROUPS.replace("\n", "\r\n").encode("utf-16")],
    ids=["clean", "BOM", "UTF-16 and CRLF"],
)
def test_each_case_has_its_line_and_a_repeated_key_spoils_its_own_case_alone(cases_of, saved):
    cases = cases_of({"c.YML": saved})
    assert [case.line for case in cases.values()] == [4, 9, 10, 12, 13, 14]
    assert cases["c/a"].input == cases["c/group/b"].input == {"n": 1}
    problems = {key: case.problem.message for key, case in cases.items() if case.problem}
    assert problems.pop("c/misspelt").startswith("s/c.YML:14: unknown field 'expceted'")
    assert problems == {
        "c/group/twice": "s/c.YML:10: the key 'n' appears twice in one object",
        "c/group/merged": "s/c.YML:13: the key 'n' appears twice in one object",
    }


@pytest.mark.parametrize(
    ("text", "key", "needed"),
    [
        ("[&a [1, {b: 2}], *a, *a]", "yaml_nodes", 8),
        ("[&a [1], &b [*a, *a], *b]", "yaml_nodes", 9),
        ("[&a {four: five}, *a, *a]", "file_bytes", 16),
        ("- - a:\n      - 1", "nesting", 4),
        ("[&a [[1]], [[*a]]]", "nesting", 5),
    ],
)
def test_a_limit_holds_exactly_with_aliases_written_out(text, key, needed):
    assert value_of(text, **{key: needed}) == YAML(typ="safe", pure=True).load(text)
    with pytest.raises(Unreadable, match=rf"the limit of {needed - 1} .*\[limits\]"):
        value_of(text, **{key: needed - 1})


@pytest.mark.parametrize(
    "text",
    [
        "- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(60)),
        "- &a0 {x: 1}\n" + "".join(f"- &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)),
        "- &a0 " + "x" * 2000 + "\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(17)),
        "- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(600)),
        "[\n" * 100_000,
        "[" * 100_000,
        "- " * 100_000,
    ],
    ids=["aliases", "merges", "long text", "chain of aliases", "brackets", "one line", "dashes"],
)
def test_a_small_file_that_would_grow_past_a_default_limit_is_refused_in_little_memory(text):
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match=r"\[limits\]"):
            value_of(text)
        assert tracemalloc.get_traced_memory()[1] < 5 * 2**20
    finally:
        tracemalloc.stop()


@settings(max_examples=30)
@given(any_values | values, st.sampled_from([None, 2]))
def test_json_reads_as_the_same_value(value, indent):
    assert exact(value_of(json.dumps([value], indent=indent))) == exact([value])


@settings(max_examples=30)
@given(values)
def test_what_a_yaml_library_writes_reads_back(value):
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = False
    writer.dump([value, value], text)
    assert exact(value_of(text.getvalue())) == exact([value, value])


PIECES = [
    *"[]{},:?-#|>'\"\\%!&*\n\t a1\x85",
    "- ",
    ": ",
    "&a ",
    "*a ",
    "<<: ",
    "---\n",
    "!!",
    "%YAML ",
    "%TAG ",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_json_value_or_is_refused_with_a_line(text):
    try:
        value = value_of(text)
    except Unreadable as error:
        assert 1 <= error.line <= text.count("\n") + 2
    else:
        assert json.loads(json.dumps(value, allow_nan=False)) == value
