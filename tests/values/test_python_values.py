"""Values of real libraries, converted without loss."""

import collections
import dataclasses
import datetime as dt
import enum
import functools
import uuid
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath, PureWindowsPath

import attrs
import httpx
import numpy as np
import pydantic
import pydantic.v1
import pytest

from pytest_traceeval.values.canonical import canonical
from pytest_traceeval.values.convert import NotJson, to_json

Colour = enum.Enum("Colour", {"RED": "red"})
Level = enum.IntEnum("Level", "LOW")
Day = enum.Enum("Day", {"ONE": dt.date(2020, 1, 2)})


@dataclasses.dataclass(slots=True)
class Line:
    price: Decimal
    quiet: int = dataclasses.field(default=1, repr=False, compare=False)


@dataclasses.dataclass
class Page(list):
    number: int


@attrs.define
class Order:
    lines: list
    _private: int = 2


class User(pydantic.BaseModel, extra="allow"):
    name: str = pydantic.Field(alias="userName")
    secret: int = pydantic.Field(3, exclude=True)

    @pydantic.computed_field
    def size(self) -> int:
        return len(self.name)


class Bag(pydantic.BaseModel):
    pairs: list
    total: int

    def __iter__(self):
        return iter(self.pairs)

    @functools.cached_property
    def cached(self):
        return 1


class Old(pydantic.v1.BaseModel):
    n: int


def used_bag():
    bag = Bag(pairs=[("a", 1)], total=5)
    assert bag.cached
    return bag


def full_page():
    page = Page(1)
    page.append("member")
    return page


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (Order([Line(Decimal("1.10"))]), {"lines": [{"price": "1.10", "quiet": 1}], "_private": 2}),
        (User(userName="ab", more=1.0), {"name": "ab", "secret": 3, "size": 2, "more": 1.0}),
        (used_bag(), {"pairs": [["a", 1]], "total": 5}),
        (pydantic.RootModel[list[int]]([1]), [1]),
        (pydantic.AnyUrl("https://example.org/a"), "https://example.org/a"),
        (Old(n=1), {"n": 1}),
        ([Colour.RED, Level.LOW, Day.ONE, {Colour.RED: 1}], ["red", 1, "2020-01-02", {"red": 1}]),
        (dt.datetime(2020, 1, 2, 3, 4, 5, 6, dt.UTC), "2020-01-02T03:04:05.000006+00:00"),
        ([dt.time(1, 2), dt.timedelta(0), -dt.timedelta(seconds=10)], ["01:02:00", "P0DT0S", "-P0DT10S"]),
        (dt.timedelta(days=999_999_999, microseconds=1), "P999999999DT0.000001S"),
        (Decimal("0.1234567890123456789012345678901234567890"), "0.1234567890123456789012345678901234567890"),
        ([Fraction(1, 3), uuid.UUID(int=1)], ["1/3", "00000000-0000-0000-0000-000000000001"]),
        ([PurePosixPath("a/b"), PureWindowsPath("a\\b")], ["a/b", "a/b"]),
        (collections.Counter("aab"), {"a": 2, "b": 1}),
        (np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4]]),
        (
            [np.uint64(2**64 - 1), np.bool_(True), np.float64(-0.0), np.str_("s")],
            [2**64 - 1, True, -0.0, "s"],
        ),
        (np.float32(0.1), 13421773 / 2**27),
        (np.array(["2020-01-02T00:00:00.000000001"], "M8[ns]"), ["2020-01-02T00:00:00.000000001"]),
        (np.array([(1, 2.0)], [("a", "i4"), ("b", "f8")]), [{"a": 1, "b": 2.0}]),
        (np.array([Decimal(1), None], object), ["1", None]),
        (np.ma.array([1, 2], mask=[0, 1]), [1, None]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_keeps_all_that_it_holds(value, wanted):
    assert canonical(to_json(value, 10)) == canonical(wanted)


@pytest.mark.parametrize(
    ("value", "location", "cause"),
    [
        (Order([np.array([1.0, np.nan])]), ["lines", 0, 1], "NaN"),
        (Line({1}), ["price"], "set"),
        (np.array([1j]), [], "complex"),
        (np.array([b"x"]), [0], "bytes"),
        ({Colour.RED: 1, "red": 2}, [], "the same string"),
        (httpx.QueryParams("a=1&a=2"), [], "the same string"),
        ({Level.LOW: 1}, [], "not a string"),
        (pydantic.SecretStr("x"), [], "SecretStr"),
        (full_page(), [], "both fields and members"),
        (Line, [], "type"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_that_would_lose_something_is_refused_with_its_place(value, location, cause):
    with pytest.raises(NotJson, match=cause) as caught:
        to_json(value, 10)
    assert caught.value.location == location


def test_encode_is_given_the_rest_and_what_it_gives_is_converted_too():
    assert to_json([{Decimal(2), Decimal(1)}, Colour.RED], 10, sorted) == [["1", "2"], "red"]


@pytest.mark.parametrize("encode", [lambda _: None, lambda value: value, lambda _: object(), lambda _: 1 / 0])
def test_an_encode_that_does_not_encode_makes_no_output(encode):
    with pytest.raises(NotJson):
        to_json([object()], 10, encode)
