import uuid

import pytest

from pytest_traceeval.values.cleaning.scrub import rule, scrub

A, B, C = (str(uuid.UUID(digit * 32)) for digit in "abc")


def scrubbed(value, match="uuid", path="$"):
    return scrub([rule(match, path)], value)


def test_equal_values_get_one_number_in_text_as_well_and_the_value_is_not_changed():
    value = {"b": [B, f"see /orders/{A}."], "a": A}
    assert scrubbed(value) == {"a": "<uuid-1>", "b": ["<uuid-2>", "see /orders/<uuid-1>."]}
    assert value["a"] == A


@pytest.mark.parametrize(
    "now", [{"id": A, "ref": B}, {"id": A}, {"id": A, "ref": None}, {"id": A, "ref": ""}]
)
def test_a_value_that_vanishes_or_stops_being_equal_is_noticed(now):
    assert scrubbed({"id": C, "ref": C}) == scrubbed({"ref": A, "id": A}) != scrubbed(now)


def test_only_what_the_path_selects_is_replaced():
    assert scrubbed({"id": A, "in": {"id": B}, "fixed": A}, path="$..id") == {
        "id": "<uuid-1>",
        "in": {"id": "<uuid-2>"},
        "fixed": A,
    }


def test_keys_are_replaced_alike_however_they_happen_to_sort():
    wanted = {"<uuid-1>": "x", "<uuid-2>": "y"}
    assert scrubbed({A: "x", B: "y"}) == scrubbed({A: "y", B: "x"}) == wanted


def test_a_key_that_looks_like_a_placeholder_costs_no_member():
    assert sorted(scrubbed({A: "x", "<uuid-1>": "y"}).values()) == ["x", "y"]


@pytest.mark.parametrize(
    ("match", "text", "wanted"),
    [
        ("timestamp", "at 2024-01-02T03:04:05.678+01:00.", "at <timestamp-1>."),
        ("timestamp", "2024-01-02 03:04:05,678 INFO", "<timestamp-1> INFO"),
        ("timestamp", "Tue, 02 Jan 2024 03:04:05 GMT", "<timestamp-1>"),
        ("timestamp", "due 2024-01-02", "due 2024-01-02"),
        ("temp-path", "wrote /tmp/x1/out.txt.", "wrote <temp-path-1>/out.txt."),
        ("temp-path", "wrote /tmp/tmp_x1.txt.", "wrote <temp-path-1>."),
        ("temp-path", "/tmp/pytest-of-me/pytest-12/popen-gw1/test_a0/b", "<temp-path-1>/test_a0/b"),
        ("temp-path", "/home/tmp/x", "/home/tmp/x"),
        ("uuid", A.upper(), "<uuid-1>"),
        ("uuid", A[:-1], A[:-1]),
        (r"0x[0-9a-f]+", "<F at 0x7f>, 0x80, 0x7f", "<F at <match-1>>, <match-2>, <match-1>"),
        (r"\d*", "a1", "a<match-1>"),
    ],
)
def test_each_sort_of_volatile_text_is_matched_and_no_more(match, text, wanted):
    assert scrubbed(text, match) == wanted


def test_a_number_that_becomes_text_or_zero_is_noticed():
    values = (1700000000, "1700000000", 0)
    assert len({scrubbed({"t": one}, "timestamp", "$.t")["t"] for one in values}) == 3
    assert scrubbed({"t": 1700000000}, "timestamp", "$.t") == scrubbed({"t": 1800000000}, "timestamp", "$.t")


def test_a_later_rule_leaves_earlier_placeholders_alone():
    assert scrub([rule("uuid"), rule(r"\d+")], [A, B, "7"]) == ["<uuid-1>", "<uuid-2>", "<match-1>"]
    assert scrub([rule("uuid", numbered=False), rule("u+")], [A, "u"]) == ["<uuid>", "<match-1>"]


@pytest.mark.parametrize("tag", ["timestamp", "uuid", "match"])
def test_a_tag_with_the_name_of_a_placeholder_is_ordinary_text(tag):
    rules = [rule("uuid"), rule(rf"(?<=<{tag}>)\d+")]
    assert scrub(rules, f"<{tag}>17</{tag}>") == f"<{tag}><match-1></{tag}>"


@pytest.mark.parametrize(("match", "cause"), [("uid", "Did you mean 'uuid'"), ("(", "not a regular")])
def test_a_mistaken_match_is_refused(match, cause):
    with pytest.raises(ValueError, match=cause):
        rule(match)
