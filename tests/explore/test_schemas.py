import pytest
from hypothesis import find, given, settings
from jsonschema import Draft202012Validator

from pytest_traceeval.explore.isolation import isolated
from pytest_traceeval.explore.schemas import inputs_of

DRAFT4, DRAFT7 = (f"http://json-schema.org/draft-0{number}/schema#" for number in (4, 7))
SMALL = {"type": "integer", "minimum": 0, "maximum": 9}


@pytest.fixture(autouse=True)
def no_litter():
    with isolated():
        yield


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "prefixItems": [{"const": "a"}, SMALL], "items": False, "minItems": 2},
        {"type": "array", "items": SMALL, "contains": {"minimum": 5}, "minContains": 2},
        {"type": "object", "properties": {"a": SMALL, "$ref": SMALL}, "unevaluatedProperties": False}
        | {"dependentRequired": {"a": ["$ref"]}},
        {"$defs": {"n": {"$anchor": "n"} | SMALL, "unused": {"$ref": "#"}}, "$ref": "#n", "minimum": 8},
    ],
    ids=["prefixItems", "minContains", "dependentRequired", "beside a $ref"],
)
def test_words_newer_than_draft_7_hold_of_every_input(schema):
    @settings(max_examples=25)
    @given(inputs_of(schema)[0])
    def check(value):
        Draft202012Validator(schema).validate(value)

    check()


@pytest.mark.parametrize(
    ("schema", "least"),
    [
        ({"$schema": DRAFT4, "type": "integer", "minimum": 3, "exclusiveMinimum": True}, 4),
        ({"$schema": DRAFT7, "definitions": {"n": SMALL}, "$ref": "#/definitions/n", "minimum": 8}, 0),
        ({"type": "array", "items": [{"const": "a"}], "minItems": 1}, ["a"]),
    ],
    ids=["draft 4", "draft 7 ignores what is beside a $ref", "no draft named"],
)
def test_an_older_draft_keeps_its_meaning(schema, least):
    assert find(inputs_of(schema)[0], lambda _: True) == least


def doubling(levels):
    twice = {str(n): {"prefixItems": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": twice | {str(levels): True}, "$ref": "#/$defs/0"}


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"properties": {"next": {"$ref": "#"}}}, r"the \$ref '#' is recursive"),
        (
            {
                "$defs": {"a": {"items": {"$ref": "#/$defs/b"}}, "b": {"not": {"$ref": "#/$defs/a"}}},
                "$ref": "#/$defs/a",
            },
            r"the \$ref '#/\$defs/a' is recursive",
        ),
        ({"$dynamicAnchor": "n", "items": {"$dynamicRef": "#n"}}, "is recursive"),
        ({"$ref": "other.json"}, "'other.json' leads to nothing within this schema"),
        ({"$ref": "#/$defs/missing"}, "leads to nothing"),
        ({"type": "integr"}, r"not a JSON Schema: at \$.type"),
        ([1], "not a JSON Schema"),
        (doubling(25), "written out, it is over 20,000 parts"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused_with_the_cause(schema, said):
    with pytest.raises(ValueError, match=said):
        inputs_of(schema)
