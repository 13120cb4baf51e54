import textwrap

import pytest

from pytest_traceeval.calls.programs import with_imports
from pytest_traceeval.calls.recording.session import Version, record
from tests.calls.shop import evaluate, package

SOURCE = """
import functools

def same(value):
    return value

def twice(value):
    return same(value) * 2

def each(values):
    for value in values:
        yield same(value)

@functools.cache
def cached(value):
    return value

def _private(value):
    return same(value)

class Line:
    def __init__(self, price):
        self.price = price

    def doubled(self):
        return self.price * 2

class Cart:
    def __init__(self):
        self.lines, self.rate = [], 1

    def add(self, price):
        self.lines.append(Line(price))

    @property
    def total(self):
        return self.rate * sum(line.price for line in self.lines)

    @classmethod
    def of(cls, *prices):
        cart = cls()
        for price in prices:
            cart.add(price)
        return cart

    def __add__(self, other):
        return self.total + other.total
"""
TESTS = """
import base64, collections, datetime, decimal, fractions, os, random, re
import pytest, shop

TOKEN = os.environ["SHOP_TOKEN"]
KEPT = shop.Cart.of(7)

def test_functions():
    shop.twice(21), shop.cached(value="c"), list(shop.each([98, 99])), shop._private(97)
    shop.same(lambda price: price + 1)

def test_a_cart():
    cart = shop.Cart()
    cart.add(3)
    cart.total
    cart.add(4)
    cart.rate = 10
    cart + KEPT
    cart.lines[1].doubled()

def test_that_fails():
    assert shop.twice("no") == 0

def test_what_cannot_be_written(tmp_path):
    shop.same(x for x in "ab"), shop.same(str(tmp_path))

def test_variables(monkeypatch):
    monkeypatch.setenv("SHOP_PIN", "48151")
    shop.same(f"Bearer {TOKEN}"), shop.same(TOKEN[3:12].upper()), shop.same({TOKEN.encode(): 1})
    monkeypatch.setenv("SHOP_DAY", "2031-07-19")
    shop.same(float(os.getenv("SHOP_PIN"))), shop.same(datetime.date.fromisoformat(os.getenv("SHOP_DAY")))
    shop.same(int(os.getenv("SHOP_PIN"))), shop.same(**{"value": [TOKEN]})

def value(random, depth):
    leaves = [
        None, True, random.randint(-9, 10**20), random.random(), float("inf"), -0.0, 1j, range(1, 9, 2),
        "".join(chr(random.choice([0, 10, 13, 34, 39, 92, 233, 8232, 0xD800, 0x1F600])) for _ in range(3)),
        random.randbytes(3), bytearray(b"a"), decimal.Decimal("1.10"), fractions.Fraction(1, 3), int, len,
        datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC), datetime.timedelta(-1, 5), re.compile("a", 2),
        set(), frozenset([1]), slice(None, 2), KeyError("k"),
    ]
    parts = [value(random, depth - 1) for _ in range(random.randrange(3) if depth else 0)]
    pairs = dict(enumerate(parts))
    wholes = [parts, tuple(parts), pairs, collections.OrderedDict(pairs), collections.deque(parts, 5)]
    return random.choice(wholes if depth else leaves)

def test_generated():
    with open("given.txt", "w") as given:
        for seed in range(150):
            print(ascii(repr(shop.same([seed, value(random.Random(seed), seed % 4)]))), file=given)
"""
TOKEN = "tok-9f8e7d6c5b4a"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    (root / "pytest.ini").write_text("[pytest]\naddopts = -x -n2 -p no:hypothesispytest\n")
    (root / "test_broken.py").write_text("import absent")
    (root / "test_shop.py").write_text(textwrap.dedent(TESTS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHOP_TOKEN", TOKEN)
        return root, record(Version(package(root, SOURCE), root, root), lambda _: None)


def programs(recording, test):
    return [recording.programs[at] for at in recording.tests[f"test_shop.py::{test}"].calls]


def test_only_calls_that_come_from_outside_through_a_public_name_are_kept(recorded):
    assert programs(recorded[1], "test_functions") == [
        "shop.twice(21)",
        "shop.cached(value='c')",
        "shop.each([98, 99])",
        "shop.same((lambda price: price + 1))",
    ]


def test_a_program_repeats_what_was_done_to_its_objects(recorded):
    root, recording = recorded
    codes = [with_imports(code, ["shop"]) for code in programs(recording, "test_a_cart")[1:]]
    assert evaluate(root, *codes) == ["None", "3", "None", "77", "8"]


def test_neither_a_failure_nor_a_collection_error_nor_addopts_stop_it(recorded):
    _, recording = recorded
    assert [name[14:] for name, test in recording.tests.items() if not test.has_passed] == ["test_that_fails"]
    assert (len(recording.tests), programs(recording, "test_that_fails")) == (6, ["shop.twice('no')"])


def test_calls_that_are_not_kept_are_counted_by_reason(recorded):
    assert recorded[1].not_kept == {
        "take an object that is not the package's": 1,
        "name a file of the test run": 1,
        "hold text from an environment variable": 7,
    }
    assert programs(recorded[1], "test_variables") == []


@pytest.mark.slow
def test_a_loop_that_is_too_fast_to_record_does_not_cost_the_next_test_its_calls(tmp_path):
    loop = "def test_loop():\n    for n in range(600_000):\n        shop.same([n])\n"
    (tmp_path / "test_shop.py").write_text(f"import shop\n{loop}def test_next():\n    shop.twice(4)")
    recording = record(Version(package(tmp_path, SOURCE), tmp_path, tmp_path), lambda _: None)
    assert recording.not_kept["came too fast, and would have slowed the tests"]
    assert programs(recording, "test_next") == ["shop.twice(4)"]


def test_generated_arguments_are_built_again_as_they_were(recorded):
    root, recording = recorded
    codes = [with_imports(code, ["shop"]) for code in programs(recording, "test_generated")]
    assert list(map(ascii, evaluate(root, *codes))) == (root / "given.txt").read_text().splitlines()
