import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.checks.bound import AllowedEdits, Bound
from pytest_traceeval.checks.leakage import forbidden
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.edits import edits_of
from pytest_traceeval.values.diff.replacing import (
    Replacement,
    can_become,
    compose,
    partly_replaced,
    scopes_for,
)


def words(most):
    return st.text("a1. ", max_size=most)


def is_whole(left, part, right):
    """Whether no letter or digit at an end of `part` goes on as a word, or as a number such as 1.1."""

    def goes_on(end, beyond):
        return end.isalnum() and (beyond[:1].isalnum() or (end, beyond[:2]) == ("1", ".1"))

    return not (goes_on(part[:1], left[::-1]) or goes_on(part[-1:], right))


def cuttings(text, replacements, may_insert=True):
    """Every way to cut a text into pieces, each with what it becomes."""
    if text:
        yield from ([(text[0], text[0]), *rest] for rest in cuttings(text[1:], replacements))
    else:
        yield []
    for old, new in replacements:
        if text.startswith(old) and (old or may_insert):
            yield from ([(old, new), *rest] for rest in cuttings(text[len(old) :], replacements, bool(old)))


def reachable(text, replacements):
    """Every text that replacing can give, with whether some way to it replaces only whole words."""
    found = {}
    for pieces in cuttings(text, replacements):
        sides = [[piece[side] for piece in pieces] for side in (0, 1)]
        replaced = [at for at, (old, new) in enumerate(pieces) if old != new]
        whole = all(is_whole("".join(s[:at]), s[at], "".join(s[at + 1 :])) for s in sides for at in replaced)
        found["".join(sides[1])] = found.get("".join(sides[1])) or whole
    return found


@settings(max_examples=300)
@given(
    words(4),
    words(6),
    st.lists(st.tuples(words(2), words(2)).filter(lambda two: two[0] != two[1]), max_size=2),
)
def test_a_text_is_reached_exactly_when_some_way_of_replacing_gives_it(before, other, pairs):
    replacements = [Replacement(*pair) for pair in pairs]
    texts = reachable(before, pairs)
    for after in [other, *sorted(texts)[:: max(len(texts) // 10, 1)]]:
        assert can_become(before, after, replacements) == texts.get(after, False)


@pytest.mark.parametrize(
    ("edit", "before", "after"),
    [
        ("2=>3", "120", "130"),
        ("2=>3", "2.50", "3.50"),
        ("2=>3", "v1.2", "v1.3"),
        ("=>0", "12", "120"),
        ("0=>", "120", "12"),
        ("id=>key", "user_id", "user_key"),
        ("e=>a", "e\u0301", "a\u0301"),
    ],
)
def test_an_edit_does_not_reach_into_a_word(edit, before, after):
    assert not can_become(before, after, [Replacement.parse(edit)])


def test_nor_do_two_edits_in_turn():
    both = compose([Replacement("n", "120 2")], [Replacement("2", "3")])
    assert can_become("n", "120 3", both) and not can_become("n", "130 3", both)


def admits(scopes, before, after):
    edits, paths = ([one[5:] for one in scopes if one.startswith(word)] for word in ("edit:", "path:"))
    allowed = AllowedEdits(tuple(paths) or ("$",), tuple(map(Replacement.parse, edits)))
    return not forbidden(before, after, Bound("", "", "", edits=(allowed,)))


PIECES = ["a", "bc", "2", "12", ".", " ", "\n", "||", "=>", "\\", ","]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=300)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=2), st.booleans())
def test_the_scopes_offered_for_a_group_allow_each_of_its_changes(changes, nested):
    changes = [tuple({"k": [side]} if nested else side for side in change) for change in changes]
    offered = scopes_for([edits_of(diff(*change)) for change in changes])
    assert not offered or all(admits(offered, *change) for change in changes)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["2", "120", "2.5", "a2", "to"]), min_size=2, max_size=5), st.data())
def test_the_scope_offered_for_one_word_does_not_allow_the_same_change_elsewhere(values, data):
    def text(*changed):
        new = (
            one.replace("2", "3").replace("t", "n") if n in changed else one for n, one in enumerate(values)
        )
        return " ".join(f"{label} {value}" for label, value in zip("vwxyz", new, strict=False))

    meant, other = data.draw(st.permutations(range(len(values))))[:2]
    offered = scopes_for([edits_of(diff(text(), text(meant)))])
    assert admits(offered, text(), text(meant)) and not admits(offered, text(), text(meant, other))


def test_a_number_is_offered_with_what_its_places_share():
    changes = [({"v": f"version 2 {end}"}, {"v": f"version 3 {end}"}) for end in ("is out", "was out")]
    assert scopes_for([edits_of(diff(*one)) for one in changes]) == (
        "edit:version 2 =>version 3 ",
        "path:$.v",
    )


def test_a_long_text_with_many_replacements_is_followed_to_its_end():
    text = "        call(a || b)\n" * 5000
    assert can_become(text, text.replace("  ", "    "), [Replacement("  ", "    ")])
    assert not can_become(text, text.replace("||", "+") + "!", [Replacement("||", "+")])


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("a=>b", ("a", "b")),
        ("=>b", ("", "b")),
        ("===>!=", ("==", "!=")),
        (r"\=>=>->", ("=>", "->")),
        (r"\=>/", ("\\", "/")),
    ],
)
def test_an_edit_reads_as_it_is_written(text, sides):
    assert Replacement.parse(text) == sides and str(Replacement(*sides)) == text


def test_of_a_text_that_leaks_only_the_rest_is_left_to_differ():
    before, after = "a || b\nc || d || f(x, 1)\n", "a + b\nc + d || f(x)\n"
    assert partly_replaced(before, after, [Replacement("||", "+")]) == "a + b\nc + d || f(x, 1)\n"
