import json
import math
import random
import re
import signal
import subprocess
import sys
import textwrap

import pytest

from pytest_traceeval.calls.search.search import Search
from pytest_traceeval.whole_files import is_report
from tests.calls.shop import changed, check, evaluate, sides
from tests.cli.calling import heed_interrupts, traceeval
from tests.doc_blocks import follow, text_of

OLD = """
import random

RATES = {"book": 5, "food": 7}

def label(count):
    return f"{int(count)} items"

def rate(kind):
    return RATES.get(kind, 20)

def first(prices, default=None):
    return prices[0] if prices else default

def greeting():
    return "Hello"

def luck():
    return random.random() < 0.5

def gone():
    pass
"""
TESTS = """
def test_shop():
    assert shop.label(3) == "3 items"
    shop.rate("book"), shop.first([4, 5]), shop.luck()

def test_greeting():
    assert shop.greeting() == "Hello"
"""


def last_lines(report):
    return [find["code"].rpartition("\n")[2] for find in report["finds"]]


@pytest.mark.slow
def test_it_finds_each_slip_with_its_line_and_ranks_the_asserted_change_last(project, repo, tmp_path):
    new = OLD.replace("int(count)", "count").replace(" if prices else default", "").replace("Hello", "Hi")
    new = new.replace("< 0.5", "> 0.5").replace("def gone():\n    pass", "def added():\n    return _never()")
    changed(project, repo, OLD, new, TESTS)
    project.write("tests/test_shop.py", "import shop\n" + TESTS.replace("Hello", "Hi"))
    project.write("old/shop.py", OLD)
    before = project.tree(".")
    page, markdown = tmp_path / "page.html", tmp_path / "summary.md"
    ret, out, report = check(tmp_path, "--html", page, "--markdown", markdown, seconds=8)
    assert (ret, project.tree(".")) == (1, before), out
    finds = report["finds"]
    codes = [find["code"] for find in finds]
    assert evaluate(project.path / "old", *codes) == [find["old"] for find in finds]
    assert evaluate(project.path / "src", *codes) == [find["new"] for find in finds]
    lines = {(find["sort"], find["hunks"][0]["start"]) for find in finds if find["cause_shown"]}
    assert lines >= {("raises", 13), ("removed", 21), ("value", 7), ("value", 16)}
    assert len(lines) == len(finds), out
    assert finds[0]["new"].startswith("raises ") and "shop.first(" in codes[0]
    assert [find["tests"] for find in finds if "greeting" in find["code"]] == ["edited"]
    assert last_lines(report).index("shop.greeting()") > max(
        at for at, one in enumerate(codes) if "label" in one and finds[at]["sort"] == "value"
    )
    assert not any("luck" in code for code in codes)
    assert "Not reached: src/shop/__init__.py:22" in out
    assert report["unreached"] == [{"file": "src/shop/__init__.py", "start": 22, "lines": 1}]
    assert ">>> shop.greeting()" in markdown.read_text() and "shop.greeting()" in page.read_text()
    assert all(map(is_report, (page, markdown, tmp_path / "reports" / "check.json")))


@pytest.mark.slow
def test_reformatting_and_renaming_what_is_private_gives_no_find(project, repo, tmp_path):
    old = """
    from dataclasses import dataclass

    @dataclass
    class _Sum:
        _parts: list
        def total(self):
            return _add(self._parts)

    def _add(parts):
        if parts:
            found = sum(parts)
        return found

    def gather(parts):
        return _Sum(parts)
    """
    new = "# Sums.\n" + textwrap.dedent(old).replace("_Sum", "_Heap").replace("_parts", "_all")
    new = new.replace("_add", "_plus").replace("found", "result").replace("(parts)", "( parts )")
    changed(
        project,
        repo,
        old,
        new,
        "def test():\n    shop.gather([1]).total(), shop._add([2])\n    shop.gather([]).total()",
    )
    ret, out, report = check(tmp_path)
    assert (ret, report["finds"]) == (0, []), out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "call", "sort"),
    [
        (
            "def f(x, seen=None):\n    return [*(seen or []), x]",
            "def f(x, seen=[]):\n    seen += [x]\n    return seen",
            "1",
            "value",
        ),
        ("def f(n):\n    return n", "def f(n):\n    while n == 0:\n        pass\n    return n", "1", "hangs"),
        ("def f(n):\n    return n", "import absent", "1", "raises"),
        (
            "def f(s, *, up=False):\n    return s.upper() if up else s",
            "def f(s, *, up=False):\n    return s",
            "'a'",
            "value",
        ),
        ("def f(s):\n    return s", "def f(s):\n    return '' if s == 'xyzzy' else s", "'a'", "value"),
        (
            "import re\ndef f(s):\n    return re.sub(r'<<\\d+;>', '', s)",
            "import re\ndef f(s):\n    return re.sub('<<<', '', s)",
            "'a'",
            "value",
        ),
    ],
)
def test_it_finds_what_takes_a_second_call_an_option_or_a_constant(
    project, repo, tmp_path, old, new, call, sort
):
    changed(project, repo, old, new, f"def test():\n    shop.f({call})")
    ret, out, report = check(tmp_path, seconds=3)
    assert ret == 1 and sort in [find["sort"] for find in report["finds"]], out


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_in_a_generated_package_just_the_lines_that_change_a_result_are_named(project, repo, tmp_path, seed):
    draw = random.Random(seed)
    form = "def f{at}(n):\n    if n > {limit}:\n        return {result}\n    return 0\n\n"
    parts = [{"at": at, "limit": draw.randrange(20, 900), "result": "n + 1"} for at in range(6)]
    slipped = draw.sample(range(6), 2)
    edited = [{**part, "result": "n + 2" if part["at"] in slipped else "1 + n"} for part in parts]
    old, new = ("".join(form.format(**part) for part in side) for side in (parts, edited))
    changed(project, repo, old, new, "def test():\n" + "".join(f"    shop.f{at}(1)\n" for at in range(6)))
    _, out, report = check(tmp_path, seconds=3)
    assert sorted(hunk["start"] for find in report["finds"] for hunk in find["hunks"]) == sorted(
        5 * at + 3 for at in slipped
    ), out
    assert sorted(last_lines(report)) == sorted(f"shop.f{at}({parts[at]['limit'] + 1})" for at in slipped)


@pytest.mark.slow
def test_two_rows_of_one_table_are_two_finds(project, repo, tmp_path):
    old = "_RATES = {\n    'a': 1,\n    'b': 2,\n}\ndef f(kind):\n    return _RATES[kind]\n"
    changed(
        project,
        repo,
        old,
        old.replace("1,", "3,").replace("2,", "4,"),
        "def test():\n    shop.f('a'), shop.f('b')",
    )
    _, out, report = check(tmp_path)
    assert sorted((find["hunks"][0]["start"], find["old"]) for find in report["finds"]) == [
        (2, "1"),
        (3, "2"),
    ], out


@pytest.mark.slow
def test_a_saved_find_fails_until_the_slip_is_mended(project, repo, tmp_path):
    changed(project, repo, OLD, OLD.replace("int(count)", "float(count)"), TESTS)
    assert "Next: pytest cases/shop" in check(tmp_path, "--save")[1]
    assert {name for names in project.run("cases", process=True).failing.values() for name in names} == {
        "expected-mismatch"
    }
    project.write("src/shop/__init__.py", OLD)
    assert project.run("cases", process=True).ret == 0


@pytest.mark.slow
def test_it_exits_4_when_the_chosen_tests_make_no_call(project, repo, tmp_path):
    changed(project, repo, OLD, OLD + "# A comment.\n", TESTS + "\ndef test_idle():\n    pass")
    ret, out, _ = check(tmp_path, "--", "-k", "idle")
    assert ret == 4 and "Nothing was compared" in out
    assert check(tmp_path)[0] == 0


@pytest.mark.slow
def test_an_ignored_file_of_the_package_is_lent_and_named(project, repo, tmp_path):
    project.write(".gitignore", "_version.py\n")
    project.write("src/shop/_version.py", "")
    changed(project, repo, f"from . import _version\n{OLD}", f"from . import _version\n{OLD}\n", TESTS)
    ret, out, _ = check(tmp_path)
    assert ret == 0 and "both versions got today's: src/shop/_version.py" in out


@pytest.mark.slow
def test_ctrl_c_prints_what_is_known(project, repo):
    changed(project, repo, OLD, OLD.replace("Hello", "Hi"), TESTS)
    command = [
        sys.executable,
        "-c",
        "from pytest_traceeval.cli import main; exit(main())",
        "check",
        "--seconds=600",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heed_interrupts, **pipes) as process:
        assert any("searching" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=120)
    assert process.returncode == 2
    assert "shop.greeting()" in out and "when it was stopped" in out


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ((), "No file differs from HEAD"),
        (("--json=pytest.ini",), "no report of traceeval's"),
        (("shpo",), "Did you mean 'shop'?"),
    ],
)
def test_a_mistake_is_refused_at_once(project, repo, args, said):
    changed(project, repo, OLD, OLD, TESTS)
    done = traceeval("check", *args, "--since=HEAD")
    assert done.ret == 4 and said in done.out


@pytest.mark.slow
def test_a_recorded_suite_covers_what_the_tests_do_and_gates_a_change(project, repo, tmp_path):
    source = OLD + "\nMODE = []\ndef set_mode():\n    MODE.append(1)\ndef mode():\n    return len(MODE)\n"
    more = "\ndef test_more():\n    [shop.first([n]) for n in range(50)], shop.first([])\n"
    more += "    shop.mode(), shop.set_mode()"
    changed(project, repo, source, source, TESTS + more)
    assert traceeval("record", "shop").ret == 0
    groups = json.loads((project.path / "cases/shop/calls.json").read_text())
    chosen = {group["id"]: len(group["cases"]) for group in groups}
    assert chosen == {"first": 2, "greeting": 1, "label": 1, "mode": 1, "rate": 1}
    assert traceeval("record", "shop").ret == 4
    assert project.run("cases", "--snapshot-update", process=True).ret == 0
    repo.commit()
    project.write("src/shop/__init__.py", source.replace("else default", "else 0"))
    for against in ((), ("--traceeval-against=code:HEAD",)):
        (key,) = project.run("cases", *against, process=True).failing
        assert re.fullmatch(r"calls/first/\w+", key)


@pytest.mark.slow
def test_a_recorded_suite_stores_no_variable(project, repo, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2secret")
    source = """
    import os, tempfile
    _KEY = os.getenv("SHOP_TOKEN")
    def key():
        tempfile.TemporaryFile().close()
        return _KEY, os.getenv("SHOP_TOKEN")
    """
    changed(project, repo, source, source, "def test():\n    shop.key()")
    assert traceeval("record", "shop").ret == 0
    assert project.run("cases", "--snapshot-update", process=True).ret == 0
    (stored,) = project.path.glob("snapshots/shop/approved/calls/key/*.json")
    assert json.loads(stored.read_text())["output"]["result"] == "(None, None)"


@pytest.mark.slow
def test_the_guide(project, repo):
    follow(project, text_of("check.md"))


@pytest.mark.slow
def test_calls_that_vary_do_not_hide_a_steady_difference_on_the_same_line(project, repo, tmp_path):
    old = "import random\ndef f(n):\n    return 1 + (n < 5000 and random.random() < 0.5)\n"
    tests = "def test():\n    [shop.f(n) for n in (*range(40), 123456)]"
    changed(project, repo, old, old.replace("1 +", "2 +"), tests)
    _, out, report = check(tmp_path)
    assert [(find["old"], find["new"]) for find in report["finds"]] == [("1", "2")], out


@pytest.mark.slow
def test_no_find_is_not_said_while_a_recorded_call_has_not_been_made(project, repo, tmp_path, monkeypatch):
    replay = Search.replay
    monkeypatch.setattr(
        Search, "replay", lambda self, deadline: replay(self, deadline * math.isinf(deadline))
    )
    old = "import zlib\ndef f(text):\n    return zlib.crc32(text) == 1\n"
    changed(project, repo, old, old.replace("== 1", "== 907060870"), "def test():\n    shop.f(b'hello')")
    assert last_lines(check(tmp_path)[2]) == ["shop.f(b'hello')"]


# Each slip is written as {{old|new}}.
SLIPS = """
import collections, collections.abc, pathlib

class Bag:
    def __init__(self, *items):
        self.items = list(items)
    def __add__(self, other):
        {{|self.items += other.items}}
        return 0
    @property
    def least(self):
        {{|self.items.sort()}}
        return min(self.items)
    def __call__(self, item):
        self.items.append(item{{| + 1}})

class Account:
    def __init__(self):
        self._balance = 5
    def balance(self):
        return self._balance
    def take(self, amount):
        {{|self._balance -= 1}}
        raise ValueError("too much")

class Prices(collections.abc.Mapping):
    def __iter__(self):
        return iter("a")
    def __len__(self):
        return 1
    def __getitem__(self, key):
        return {{1|2}}

class Names:
    def __getattr__(self, name):
        return name{{|.upper()}}

def prices():
    return Prices()

def fill(rows):
    {{|rows.clear()}}
    raise ValueError("full")

def grouped():
    return collections.OrderedDict(a=Bag({{1|2}}))

def decode():
    raise ValueError("bad byte at 0x{{1f|20}}")

def home():
    return str(pathlib.Path(__file__).parents[2] / "data")
"""
SLIPS_TESTS = """
import pytest

def test():
    shop.Bag(1) + shop.Bag(2), shop.Bag(2, 1).least, shop.Bag()(1), shop.prices(), shop.grouped(), shop.home()
    shop.Names().anything
    account = shop.Account()
    for call in (lambda: account.take(9), lambda: shop.fill([1]), shop.decode):
        with pytest.raises(ValueError):
            call()
    account.balance()
"""


@pytest.mark.slow
def test_it_finds_what_operators_properties_and_failing_calls_did_to_their_objects(project, repo, tmp_path):
    old, new = sides(SLIPS)
    changed(project, repo, old, new, SLIPS_TESTS)
    project.write("old/shop.py", old)
    _, out, report = check(tmp_path, seconds=0.01)
    finds = report["finds"]
    planted = [at for at, line in enumerate(SLIPS.split("\n"), 1) if "{{" in line]
    assert sorted({hunk["start"] for find in finds for hunk in find["hunks"]}) == planted, out
    codes = [find["code"] for find in finds]
    assert evaluate(project.path / "old", *codes) == [find["old"] for find in finds]
    assert evaluate(project.path / "src", *codes) == [find["new"] for find in finds]
    assert "home" not in out


@pytest.mark.slow
def test_a_call_that_switches_something_off_does_not_hide_those_after_it(
    project, repo, tmp_path, monkeypatch
):
    monkeypatch.setattr(Search, "run", lambda *_: None)
    source = "import zlib\n_ON = [1]\ndef off():\n    _ON.clear()\n"
    source += "def f(text):\n    return bool(_ON) and zlib.crc32(text) == {{1|907060870}}\n"
    changed(project, repo, *sides(source), "def test():\n    shop.off(), shop.f(b'hello')")
    assert last_lines(check(tmp_path, seconds=0.01)[2]) == ["shop.f(b'hello')"]


@pytest.mark.slow
def test_an_import_that_the_guard_stops_is_no_find(project, repo, tmp_path):
    changed(project, repo, OLD, f"open({str(tmp_path / 'log')!r}, 'w')\n{OLD}", TESTS)
    ret, out, _ = check(tmp_path)
    assert ret == 4 and "would write outside" in out


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_slip_comes_before_the_many_deliberate_changes_of_a_rewrite(project, repo, tmp_path, seed):
    draw = random.Random(seed)
    slipped, limit = draw.randrange(30), draw.randrange(20, 900)
    form = "def f{at}(n):\n    if n > {limit}:\n        return {result}\n    return f'{word} {{n}}'\n\n"
    old = [form.format(at=at, limit=limit, result="'many'", word="item") for at in range(30)]
    results = ["''" if at == slipped else "'many'" for at in range(30)]
    new = [form.format(at=at, limit=limit, result=results[at], word="item no.") for at in range(30)]
    tests = "def test():\n" + "".join(f"    shop.f{at}(1)\n" for at in range(30))
    changed(project, repo, "".join(old), "".join(new), tests)
    _, out, report = check(tmp_path, seconds=8)
    assert last_lines(report)[0] == f"shop.f{slipped}({limit + 1})", out


@pytest.mark.slow
def test_a_find_ends_with_the_step_that_raised(project, repo, tmp_path):
    source = """
    class Name:
        def __init__(self, text):
            {{pass|assert not text.endswith(" ")}}
            self.text = text
        def check(self):
            raise KeyError(self.text)
    """
    changed(project, repo, *sides(source), "def test():\n    shop.Name('a').check()")
    _, out, report = check(tmp_path, seconds=3)
    assert last_lines(report) == ["shop.Name(' ')"], out


@pytest.mark.slow
def test_it_ends_when_a_closer_look_at_a_mutant_shows_another_difference(project, repo, tmp_path):
    source = """
    class Wide:
        def __init__(self):
            vars(self).update({f"a{at}": 0 for at in range(10, 50)})
        def fill(self, rows):
            if not rows:
                self.a49 = {{1|2}}
                rows.append({{"a"|"b"}})
    """
    changed(project, repo, *sides(source), "def test():\n    shop.Wide().fill([1])")
    ret, out, report = check(tmp_path, seconds=2)
    assert ret == 1 and ("1", "2") in [(find["old"], find["new"]) for find in report["finds"]], out
