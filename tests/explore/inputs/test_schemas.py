import pytest
from hypothesis import HealthCheck, find, given, settings

from pytest_traceeval.explore.inputs.isolation import isolated
from pytest_traceeval.explore.inputs.schemas import inputs_of

DRAFT4, DRAFT7 = (f"http://json-schema.org/draft-0{number}/schema#" for number in (4, 7))
SMALL = {"type": "integer", "minimum": 0, "maximum": 9}


@pytest.fixture(autouse=True)
def no_litter():
    with isolated():
        yield


BIT = {"enum": [0, 1]}


@pytest.mark.parametrize(
    ("schema", "allowed"),
    [
        (
            {"type": "array", "prefixItems": [{"const": "a"}, BIT], "items": False, "minItems": 2},
            [["a", 0], ["a", 1]],
        ),
        (
            {"type": "array", "items": BIT, "maxItems": 3, "contains": {"const": 1}, "minContains": 2},
            [[1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]],
        ),
        (
            {"type": "object", "properties": {"a": {"const": 0}, "$ref": BIT}, "unevaluatedProperties": False}
            | {"dependentRequired": {"a": ["$ref"]}},
            [{}, {"$ref": 0}, {"$ref": 1}, {"a": 0, "$ref": 0}, {"a": 0, "$ref": 1}],
        ),
        (
            {"$defs": {"n": {"$anchor": "n"} | SMALL, "unused": {"$ref": "#"}}, "$ref": "#n", "minimum": 8},
            [8, 9],
        ),
    ],
    ids=["prefixItems", "minContains", "dependentRequired", "beside a $ref"],
)
def test_words_newer_than_draft_7_give_every_value_that_they_allow_and_no_other(schema, allowed):
    drawn = []

    @settings(max_examples=100, suppress_health_check=list(HealthCheck))
    @given(inputs_of(schema)[0])
    def draw(value):
        drawn.append(value)

    draw()
    assert [value for value in drawn if value not in allowed] == []
    assert [value for value in allowed if value not in drawn] == []


@pytest.mark.parametrize(
    ("schema", "least"),
    [
        ({"$schema": DRAFT4, "type": "integer", "minimum": 3, "exclusiveMinimum": True}, 4),
        ({"$schema": DRAFT7, "definitions": {"n": SMALL}, "$ref": "#/definitions/n", "minimum": 8}, 0),
        ({"type": "array", "items": [{"const": "a"}], "additionalItems": SMALL, "minItems": 1}, ["a"]),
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
