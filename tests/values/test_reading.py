import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_traceeval.values.reading import Unreadable, decode, parse, parse_toml, read_text
from tests.values.strategies import any_values, exact

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@given(any_values, st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_value_reads_the_same_however_it_was_saved(value, encoding, newline, escaped):
    text = json.dumps([value], indent=1, ensure_ascii=escaped).replace("\n", newline)
    assert exact(parse(decode(text.encode(encoding)))) == exact([value])


def test_numbers_keep_their_type_size_and_sign():
    assert exact(parse("[1, 1.0, 1e0, -0.0, 18446744073709551617]")) == exact([1, 1.0, 1.0, -0.0, 2**64 + 1])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("[\n1,\n2,\n]", 3, "trailing comma"),
        ('{\n"a": 1,\r\n\r\n}', 2, "trailing comma"),
        ("[\n// why\n1]", 2, "comments"),
        ("[\n1 /* why */\n]", 2, "comments"),
        ("# why\n[]", 1, "comments"),
        ("[\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> other\n]", 2, "merge conflict"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", 1, "git lfs pull"),
        ('["NaN",\nNaN]', 2, "NaN"),
        ("[\n\n-Infinity]", 3, "-Infinity"),
        ("[1,\n1e999]", 2, "1e999"),
        ('[\n{"a": 1', 2, "ends before"),
        ("[\n'a']", 2, "column 1"),
        ("[1]\n[2]", 2, "extra data"),
        ("[\n01]", 2, "not valid JSON"),
        ('[\n"a\tb"]', 2, "control character"),
    ],
)
def test_a_refusal_gives_the_line_and_the_cause(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as caught:
        parse(text)
    assert caught.value.at("f.json").startswith(f"f.json:{line}: ")


def test_a_repeated_key_is_refused_however_it_is_spelt():
    with pytest.raises(Unreadable, match="'b' appears twice"):
        parse('[{"a": 1, "b": 2, "\\u0062": 2}]')


def test_a_legacy_encoding_is_refused_and_not_guessed():
    with pytest.raises(Unreadable, match=r"line 2: byte 0xe9 .* save the file as UTF-8"):
        decode('[\n"café"]'.encode("cp1252"))


@given(st.text('[]{}",:\\ \n01-.eNaInfity/#', max_size=12))
def test_any_text_is_read_as_the_standard_library_reads_it_or_refused(text):
    try:
        value = parse(text, max_nesting=3)
    except Unreadable as error:
        assert error.cause
    else:
        assert exact(value) == exact(json.loads(text))


def test_nesting_is_allowed_up_to_the_limit_and_brackets_in_strings_do_not_count():
    assert parse('[["\\\\", "\\"[[[[{{{{"]]', max_nesting=2) == [["\\", '"[[[[{{{{']]
    assert str(parse("[" * 500 + "]" * 500)).count("[") == 500
    for text in ("[" * 501 + "]" * 501, '["]]]]",' + '{"a":' * 100_000):
        with pytest.raises(Unreadable, match="limit of 500"):
            parse(text)


def test_a_file_that_is_too_large_or_absent_is_refused(tmp_path):
    (tmp_path / "f").write_text("1234")
    assert read_text(tmp_path / "f", 4) == "1234"
    with pytest.raises(Unreadable, match="limit of 3"):
        read_text(tmp_path / "f", 3)
    with pytest.raises(Unreadable, match="No such file"):
        read_text(tmp_path / "absent")


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (
            parse_toml,
            "a = 1\r\nrepeat\u00a0= 1",
            r"line 2.*U\+00A0, a no-break space, so replace it with a plain space",
        ),
        (parse_toml, "a =\u00a01", r"U\+00A0"),
        (parse_toml, "a = [1,\u00a02]\n", r"U\+00A0"),
        (parse_toml, "a = 1\u200b\n", r"U\+200B, a zero width space, so remove it"),
        (parse_toml, "a = \u201cx\u201d", "a straight quote"),
        (parse, '{"a":\u00a01}', r"U\+00A0, a no-break space"),
    ],
)
def test_a_character_that_looks_like_another_is_named(read, text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)
