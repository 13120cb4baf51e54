import io
from hashlib import sha256
from random import Random
from string import ascii_lowercase
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.diff.alike import group_by_edits, in_words
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.edits import edits_of
from tests.values.strategies import scalars


def groups(**pairs):
    """The keys of each group, by its words."""
    edits = {key: edits_of(diff(*pair)) for key, pair in pairs.items()}
    return {in_words(list(part.values())): list(part) for part in group_by_edits(edits)}


def orders(make):
    return {f"c{n}": make(100 + 13 * n, 100 + n * n * 7 % 901) for n in range(1, 127)}


def test_the_same_tokens_are_one_edit_wherever_and_however_often_they_stand():
    found = groups(
        a=("a || b", "a + b"),
        b=("x\nSELECT 1||2 || c\n", "x\nSELECT 1+2 + c\n"),
        c=("a || b, f(x, 1, 2)", "a + b, f(x)"),
        d=("a || b", "a - b"),
    )
    assert found == {
        'replaced "||" with "+"': ["a", "b"],
        'lost ", 1, 2", replaced "||" with "+"': ["c"],
        'replaced "||" with "-"': ["d"],
    }


def test_texts_that_each_changed_in_their_own_way_are_never_pooled():
    assert len(groups(**{f"c{n}": (f"tok Name{n}\n", f"tok Other{n}\n") for n in range(8)})) == 8


def test_an_edit_is_the_same_in_any_file_of_a_command_but_not_on_another_stream():
    found = groups(
        a=({"files": {"a.py": "old\n"}}, {"files": {"a.py": "new\n"}}),
        b=({"files": {"b.py": "an old one\n"}}, {"files": {"b.py": "an new one\n"}}),
        c=({"stderr": "old\n"}, {"stderr": "new\n"}),
    )
    assert list(found.values()) == [["a", "b"], ["c"]]
    assert "`$.files['a.py']`, `$.files['b.py']`" in next(iter(found))


@pytest.mark.parametrize("texts", [("a colour\n", "a color\n"), (Blob(b"\0"), Blob(b"\1"))])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (lambda n: ["help.txt"], ["query.sql"]),
        (lambda n: ["help.txt"], ["help.txt", "query.sql"]),
        (lambda n: [f"page{n}.txt"], ["query.sql"]),
        (lambda n: [["a.txt", "b.txt"][n % 2]], ["query.sql"]),
    ],
)
def test_the_same_edit_in_quite_another_file_stands_alone_and_its_title_names_the_file(usual, odd, texts):
    def writing(names):
        return [{"files": dict.fromkeys(names, text)} for text in texts]

    found = groups(**{f"c{n}": writing(usual(n)) for n in range(30)}, odd=writing(odd))
    [title] = (title for title, keys in found.items() if keys == ["odd"])
    assert "query.sql" in title and len(found) <= 3


@pytest.mark.parametrize(
    "text", ["Total: {} EUR\n", "took {}ms, v2", "{}px", "w={};h=3", "a\nb\n(x {})\n"], ids=repr
)
@pytest.mark.parametrize(
    ("rule", "slip"),
    [
        (lambda n: n + 5, 306),
        (lambda n: n * 100, 3000),
        (lambda n: round(n * 1.19, 2), 573.0),
        (lambda n: n + 1 + n % 7, 299),
    ],
)
def test_the_odd_number_within_a_text_stands_alone(text, rule, slip):
    usual = orders(lambda old, _: ({"t": text.format(old)}, {"t": text.format(rule(old))}))
    found = groups(**usual, odd=({"t": text.format(300)}, {"t": text.format(slip)}))
    assert list(found.values()) == [list(usual), ["odd"]] and f"from 300 to {slip}" in list(found)[1]


@pytest.mark.parametrize("spelt", ["301.0", "00301"])
def test_a_number_that_follows_the_rule_but_is_spelt_otherwise_stands_alone(spelt):
    usual = orders(lambda old, _: (f"id {old}", f"id {old + 1}"))
    assert list(groups(**usual, odd=("id 300", f"id {spelt}")).values()) == [list(usual), ["odd"]]


@pytest.mark.parametrize(("most", "extra"), [(1, "query.sql"), (1, "index.html"), (3, "query.sql")])
def test_a_case_that_has_the_edit_in_one_more_file_stands_alone(most, extra):
    def writing(names):
        return [{"files": dict.fromkeys(names, text)} for text in ("a colour\n", "a color\n")]

    usual = {f"c{n}": writing([f"page{n}{m}.html" for m in range(1 + n % most)]) for n in range(10, 70)}
    assert list(groups(**usual, odd=writing(["page700.html", extra])).values()) == [list(usual), ["odd"]]


def test_each_number_of_a_text_is_held_to_its_own_rule():
    text = "v{}\nqty {} pieces\nprice {} EUR\n".format
    usual = orders(lambda old, new: (text(1, new, old), text(2, new + 1, round(old * 1.19, 2))))
    found = groups(**usual, odd=(text(1, 7, 300), text(2, 8, 390)))
    assert list(found.values()) == [list(usual), ["odd"]]
    assert 'at "qty # pieces" by +1' in next(iter(found)) and 'replaced "v1" with "v2"' in next(iter(found))


def test_a_text_with_one_more_changed_number_stands_alone():
    usual = orders(lambda old, new: (f"{old}, 500", f"{new + 2000}, 500"))
    assert ["odd"] in groups(**usual, odd=("300, 500", "2500, 2600")).values()


@pytest.mark.parametrize(
    "odd",
    [
        {"total": 500, "unit": 70},
        {"total": -500, "unit": 7},
        {"total": None, "unit": 7},
        {"total": "500", "unit": 7},
        {"total": 500_000, "unit": 7},
        {"total": 500, "unit": 7, "more": 1},
        {"unit": 7},
    ],
)
@pytest.mark.parametrize(
    "was",
    [lambda total: {"total": total, "unit": 5}, lambda total: {"total": total}, lambda total: {}],
)
@pytest.mark.parametrize("within", [lambda order: order, lambda order: [{"id": 1, "order": order}]])
def test_the_odd_value_stands_alone_among_totals_that_vary(within, was, odd):
    usual = orders(lambda old, new: (within(was(old + 0.5)), within({"total": new, "unit": 7})))
    found = groups(**usual, odd=(within(was(400)), within(odd)))
    assert list(found.values()) == [list(usual), ["odd"]]


@pytest.mark.parametrize(
    ("rule", "words"),
    [(lambda n: n + 5, "by +5"), (lambda n: n * 100, "by a factor of 100"), (lambda n: 7, "to 7")],
)
def test_a_case_that_breaks_the_rule_of_the_others_stands_alone(rule, words):
    usual = orders(lambda old, _: ({"n": old}, {"n": rule(old)}))
    found = groups(**usual, odd=({"n": 300}, {"n": 306}))
    assert found == {f"changed `$.n` {words}": list(usual), "changed `$.n` from 300 to 306": ["odd"]}


def test_the_one_number_that_fell_stands_alone():
    usual = orders(lambda old, new: ({"n": old}, {"n": old + new}))
    assert list(groups(**usual, odd=({"n": 300}, {"n": 290})).values()) == [list(usual), ["odd"]]


def test_two_common_values_are_two_groups():
    found = groups(**{f"c{n}": ({"unit": 5}, {"unit": 7 if n % 2 else 70}) for n in range(20)})
    assert set(found) == {"changed `$.unit` from 5 to 7", "changed `$.unit` from 5 to 70"}


def test_ids_and_indexes_do_not_part_cases_and_the_words_give_the_range():
    listed = {f"c{n}": ([{"id": n, "y": 0}], [{"id": n, "y": n}]) for n in range(1, 4)}
    keyed = {f"k{n}": ({f"n{n}": {"y": 0}}, {f"n{n}": {"y": n}}) for n in range(4, 7)}
    assert list(groups(**listed, **keyed)) == ["changed `$[*].y` to values from 1 to 6"]


def test_hashes_that_all_changed_are_one_group():
    found = groups(**{f"c{n}": ({"etag": f"a{n}f"}, {"etag": f"{n}9e"}) for n in range(30)})
    assert list(found) == ['changed `$.etag` to text from "09e" to "99e"']


def test_long_edits_that_differ_only_at_their_ends_are_not_alike():
    assert len(group_by_edits({end: edits_of(diff("", "x" * 999 + end)) for end in "ab"})) == 2


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (lambda n: ([n, 5], [n * n + 200, 7]), ([3, 5], [400, 70])),
        (lambda n: (n * 3.17, round(n * 3.17 * 1.19, 2)), (100.0, 191.0)),
        (lambda n: (2**60 + n * 9, 2**60 + n * 9 + 1), (2**60, 2**60 + 2)),
        (lambda n: (n, n + 1 + n % 3), (50, 80)),
        (lambda n: (0, 5 + n % 5), (0, 70)),
    ],
)
def test_a_slip_is_found_among_numbers_that_follow_no_exact_rule(usual, odd):
    cases = {f"c{n}": usual(n) for n in range(5, 127)}
    assert list(groups(**cases, odd=odd).values()) == [list(cases), ["odd"]]


def test_many_exceptions_to_the_usual_value_are_one_group_and_not_many():
    found = groups(**{f"c{n}": ({"n": 1}, {"n": 0 if n % 3 else n + 10}) for n in range(60)})
    assert sorted(map(len, found.values())) == [20, 40]


def test_two_cases_in_which_one_value_became_two_are_not_alike():
    assert len(groups(a=({"unit": 5}, {"unit": 7}), b=({"unit": 5}, {"unit": 70}))) == 2


leaves = st.integers(-2, 5) | st.floats(allow_nan=False, allow_infinity=False) | st.just(10**150) | scalars


@settings(max_examples=100)
@given(st.lists(st.tuples(leaves, leaves), min_size=1, max_size=30))
def test_every_case_is_in_exactly_one_group_whatever_the_order_of_the_cases(pairs):
    edits = {str(index): edits_of(diff([old], [new])) for index, (old, new) in enumerate(pairs)}
    found = group_by_edits(edits)
    assert sorted(key for keys in found for key in keys) == sorted(edits)
    assert set(map(frozenset, found)) == set(map(frozenset, group_by_edits(dict(reversed(edits.items())))))
    assert all(in_words([edits[key] for key in keys]).isprintable() for keys in found)


def test_pictures_are_alike_only_if_the_same_pixels_changed():
    image = pytest.importorskip("PIL.Image")

    def png(background, *dots):
        picture, file = image.new("L", (9, 9)), io.BytesIO()
        for dot in (background, *dots):
            picture.putpixel(dot, 255)
        picture.save(file, "PNG")
        return Blob(file.getvalue())

    usual = {f"c{n}": (png((n, 0)), png((n, 0), (4, 4))) for n in range(3)}
    found = groups(**usual, odd=(png((0, 0)), png((0, 0), (8, 8))))
    assert list(found.values()) == [list(usual), ["odd"]]
    assert "1 pixel of 81 changed, in the box (8, 8, 9, 9)" in list(found)[1]


def square(colour, mode="RGB", size=9):
    """A picture with a square of that colour in its corner."""
    picture, file = pytest.importorskip("PIL.Image").new(mode, (size, size)), io.BytesIO()
    picture.paste(colour, (0, 0, 4, 4))
    picture.save(file, "TIFF")
    return Blob(file.getvalue())


@pytest.mark.parametrize(
    "change",
    [
        lambda colour: (square("black"), square(colour)),
        lambda colour: (square(colour), square("black")),
        lambda colour: (square("black"), square(colour, size=12)),
        lambda colour: (square(len(colour), "I"), square(1000 + len(colour), "I")),
        lambda colour: ({}, {"png": square(colour)}),
        lambda colour: ({"png": None}, {"png": square(colour)}),
        lambda colour: ({"png": None}, {"png": [square(colour)]}),
    ],
)
def test_no_group_holds_a_picture_that_its_example_does_not_show(change):
    colours = {"a": "red", "b": "red", "c": "blue", "d": "fuchsia", "e": "yellow", "f": "white"}
    edits = {key: edits_of(diff(*change(colour))) for key, colour in colours.items()}
    assert sorted(map(list, group_by_edits(edits))) == [["a", "b"], ["c"], ["d"], ["e"], ["f"]]


def test_a_title_gives_the_range_of_strings_that_vary():
    dates = {f"c{n}": ({"at": f"2020-01-{n}"}, {"at": f"2021-01-{n}"}) for n in range(10, 20)}
    assert list(groups(**dates)) == ['changed `$.at` to text from "2021-01-10" to "2021-01-19"']


@pytest.mark.parametrize("size", [8, 126])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (lambda n: f"2021-{n % 12 + 1:02}-{n % 28 + 1:02}", "1970-01-15"),
        (lambda n: f"{2019 + n % 5}-{n % 12 + 1:02}-{n % 28 + 1:02}", "1970-01-15"),
        (lambda n: f"2021-{n % 12 + 1:02}-{n % 28 + 1:02}", "15/01/2021"),
        (lambda n: f"{n * 7}.50 EUR", "14.50 USD"),
        (lambda n: f"{n * 7}.50 EUR", "-14.50 EUR"),
        (lambda n: f"{n * 7}.50 EUR", "14,50 EUR"),
        (lambda n: f"user{n}@example.org", "user7example.org"),
        (lambda n: sha256(bytes(n)).hexdigest(), sha256().hexdigest()[:-1]),
        (lambda n: str(UUID(bytes=sha256(bytes(n)).digest()[:16])), "[object Object]"),
        (lambda n: "".join(Random(n).choices(ascii_lowercase, k=4 + n % 5)).title(), "None"),
        (lambda n: "".join(Random(n).choices(ascii_lowercase, k=4 + n % 5)).title(), "Anna" * 30),
    ],
)
def test_the_odd_string_stands_alone_among_strings_that_all_vary(usual, odd, size):
    cases = {f"c{n}": ({}, {"v": usual(n)}) for n in range(size)}
    assert list(groups(**cases, odd=({}, {"v": odd})).values()) == [list(cases), ["odd"]]


@pytest.mark.parametrize("member", [lambda n: n, lambda n: {"id": n}])
def test_a_list_that_was_emptied_stands_alone_among_lists_that_lost_a_member_or_two(member):
    def losing(start, lost):
        rows = [member(start + n) for n in range(12)]
        return rows, rows[lost:]

    cases = {f"c{n}": losing(20 * n, 1 + n % 2) for n in range(30)}
    edits = {key: edits_of(diff(*pair)) for key, pair in (cases | {"odd": losing(300, 12)}).items()}
    assert list(map(list, group_by_edits(edits))) == [list(cases), ["odd"]]


def test_a_list_that_gained_fifty_members_stands_alone_among_lists_that_gained_one():
    cases = {f"c{n}": ([0], [0, n + 1]) for n in range(30)}
    assert list(groups(**cases, odd=([0], [*range(51)])).values()) == [list(cases), ["odd"]]


def test_an_empty_text_among_others_stands_alone():
    found = groups(**{f"c{n}": ({}, {"name": f"Name {n}" if n else ""}) for n in range(30)})
    assert sorted(map(len, found.values())) == [1, 29] and found['gained `$.name` as ""'] == ["c0"]
