"""Changes that a call does not show at once. Each is written as {{old|new}}."""

import pytest

from tests.calls.shop import changed, check, evaluate, sides

# The package, and the body of its test.
CHANGES = {
    "a closure": (
        "def key(n):\n    return lambda text: text[:n]{{|.lower()}}",
        "sorted(['Bc', 'a'], key=shop.key(1))",
    ),
    "a closure's second call": (
        """
        def counter():
            seen = []
            def add(item):
                seen.append(item)
                return seen[{{0|-1}}]
            return add
        """,
        "add = shop.counter(); add(1), add(2)",
    ),
    "a decorator's product": (
        """
        import functools
        def doubled(function):
            return functools.wraps(function)(lambda n: function(n) * {{2|3}})
        """,
        "shop.doubled(lambda n: n + 1)(4)",
    ),
    "what a context manager gives": (
        "import contextlib\n@contextlib.contextmanager\ndef opened():\n    yield {{1|2}}",
        "with shop.opened(): pass",
    ),
    "how a context manager ends": (
        """
        import contextlib
        @contextlib.contextmanager
        def marked(rows):
            yield
            rows.append({{1|2}})
        """,
        "rows = []\n    with shop.marked(rows): pass",
    ),
    "a call inside a context manager": (
        """
        import contextlib
        _MODES = []
        @contextlib.contextmanager
        def loud():
            _MODES.append(1)
            try:
                yield
            finally:
                _MODES.pop()
        def greet():
            return {{"HI"|"HO"}} if _MODES else "hi"
        """,
        "with shop.loud(): shop.greet()",
    ),
    "a call after a setting": (
        """
        _SET = {}
        def use(language):
            _SET["language"] = language
        def greet():
            return {{"Hallo"|"Hullo"}} if _SET.get("language") == "de" else "Hello"
        """,
        "shop.use('de'), shop.greet(), shop.use('en')",
    ),
    "a coroutine": (
        """
        import asyncio
        class Till:
            async def add(self, price):
                await asyncio.sleep(0)
                self._sum = price * {{2|3}}
            async def total(self):
                return self._sum
        """,
        "from asyncio import run; till = shop.Till(); run(till.add(4)), run(till.total())",
    ),
    "what a generator does to its argument": (
        "def each(rows):\n    yield from sorted(rows)\n    {{pass|type(rows) is list and rows.clear()}}",
        "list(shop.each([2, 1]))",
    ),
    "one of many objects": (
        """
        class Row:
            def __init__(self, n):
                self.n, self.name = n, "row"
        def table():
            return [Row(n{{| + (n == 90)}}) for n in range(130)]
        """,
        "shop.table()",
    ),
    "the type of an exception that Python makes": (
        "def rate(kind):\n    return {{dict(a=1)[kind]|[1][['a'].index(kind)]}}",
        "shop.rate('a')",
    ),
    "an assignment that is refused": (
        """
        class Line:
            def __setattr__(self, name, price):
                {{pass|assert price != 0, "free"}}
                vars(self)[name] = price
            def doubled(self):
                return self.price * 2
        """,
        "line = shop.Line(); line.price = 3; line.doubled()",
    ),
    "an exception's base": ("class Refused({{ValueError|Exception}}):\n    pass", "pass"),
    "a call while another thread is in one": (
        """
        import time, zlib
        def serve():
            time.sleep(1)
        def is_known(text):
            return zlib.crc32(text) == {{1|907060870}}
        """,
        "import threading, time; threading.Thread(target=shop.serve).start()\n"
        "    time.sleep(0.2), shop.is_known(b'hello')",
    ),
    "an attribute that the test edits": (
        """
        class Cart:
            def __init__(self):
                self.rates = {}
            def total(self):
                return sum(self.rates.values()){{|* 2}}
        """,
        "cart = shop.Cart(); cart.rates['a'] = 3; cart.total()",
    ),
    "a test's function under a decorator": (
        "def doubled(function):\n    return lambda n: function(n) * {{2|3}}",
        "@shop.doubled\n    def more(n):\n        return n + 1\n    more(4)",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGES)
def test_it_is_found_and_shows_in_a_plain_python(project, repo, tmp_path, name):
    source, test = CHANGES[name]
    old, new = sides(source)
    changed(project, repo, old, new, f"def test():\n    {test}")
    project.write("old/shop.py", old)
    ret, out, report = check(tmp_path)
    assert ret == 1, out
    for side, folder in (("old", "old"), ("new", "src")):
        for find in report["finds"]:
            assert evaluate(project.path / folder, find["code"]) == [find[side]], out


@pytest.mark.slow
def test_a_generator_that_now_hangs_is_drawn_from_in_the_find(project, repo, tmp_path):
    source = "def each():\n    while {{False|True}}:\n        pass\n    yield 1"
    changed(project, repo, *sides(source), "def test():\n    shop.each()")
    (find,) = check(tmp_path)[2]["finds"]
    assert (find["sort"], find["old"]) == ("hangs", "[1]")


@pytest.mark.slow
def test_a_test_that_fails_only_today_is_named_even_with_no_find(project, repo, tmp_path):
    source = (
        "class Shape:\n    def twice(self):\n        return self.area() * {{2|3}}\ndef one():\n    return 1"
    )
    tests = """
    class Square(shop.Shape):
        def area(self):
            return 4
    def test_square():
        assert shop.one() and Square().twice() == 8
    """
    changed(project, repo, *sides(source), tests)
    assert "passed before and fail today: tests/test_shop.py::test_square" in check(tmp_path)[1]


@pytest.mark.slow
def test_many_calls_that_vary_do_not_crowd_out_one_that_does_not(project, repo, tmp_path, monkeypatch):
    monkeypatch.setattr("pytest_traceeval.calls.search.search._MOST_RECORDED_ALIKE", 2)
    monkeypatch.setattr("pytest_traceeval.calls.search.search._MOST_ALIKE", 0)
    source = "import random, zlib\ndef f(text):\n    is_steady = zlib.crc32(text) == 907060870\n"
    source += "    return {{1|2}} * 1000 + random.randrange(999) * (not is_steady)\n"
    tests = "def test():\n    [shop.f(b'%d' % n) for n in range(60)], shop.f(b'hello')"
    changed(project, repo, *sides(source), tests)
    _, out, report = check(tmp_path, seconds=0.01)
    assert [(find["old"], find["new"]) for find in report["finds"]] == [("1000", "2000")], out
