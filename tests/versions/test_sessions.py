"""`code:REF` and `why` for tests that take the fixture."""

import pytest

from pytest_traceeval.suites.settings.loading import TESTS_FILE
from tests.versions.repository import AGAINST, edit
from tests.why.asking import why

PRICES = "RATE = 2\n\nFEE = 5\n\nPARTS = 2\n\ndef quote(n):\n    return n * RATE\n"
TESTS = """
import pytest, prices

@pytest.fixture
def amount():
    return 10

def test_quote(traceeval, amount):
    assert traceeval.check_call(prices.quote, amount)

def test_fee(traceeval):
    traceeval.check([prices.FEE, prices.__file__, b"\\xff", {1}, 10**30])

def test_parts(traceeval):
    for part in range(prices.PARTS):
        traceeval.check(part)
"""
QUOTE, FEE, PARTS = (f"test_prices.py::test_{name}" for name in ("quote", "fee", "parts"))


@pytest.fixture
def shop(project, repo, monkeypatch):
    """Its module is found as an editable install's is: by an absolute path into the working tree."""
    monkeypatch.setenv("PYTHONPATH", str(project.path / "src"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    project.write("src/prices.py", PRICES)
    project.write("test_prices.py", TESTS)
    repo.commit()
    repo.branch()
    return project


def test_a_changed_check_and_a_lost_one_fail_with_nothing_stored(shop):
    edit(shop, "src/prices.py", "RATE = 2", "RATE = 3")
    edit(shop, "src/prices.py", "PARTS = 2", "PARTS = 1")
    run = shop.run(AGAINST, process=True)
    assert (run.ret, run.failing) == (1, {QUOTE: ["changed"], f"{PARTS}#2": ["changed"]})
    assert "20 -> 30" in run.out
    assert all("were watched" in one["unchecked"] for one in run.report["cases"] if QUOTE in str(one))
    assert not (shop.path / "snapshots").exists()


@pytest.mark.slow
def test_a_scope_holds_under_xdist_even_if_addopts_asks_for_it(shop, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-n 1")
    edit(shop, "src/prices.py", "RATE = 2", "RATE = 3")
    edit(shop, "src/prices.py", "FEE = 5", "FEE = 6")
    run = shop.run(AGAINST, "--traceeval-scope=*test_quote", process=True)
    assert (run.failing, run.notes) == ({FEE: ["scope-leakage"]}, {QUOTE: ["changed"]})


@pytest.mark.slow
def test_approved_outputs_decide_what_the_old_code_cannot(shop):
    shop.run("--snapshot-update", process=True)
    edit(shop, "test_prices.py", "return 10", "return 11")
    edit(shop, "src/prices.py", "FEE", "TAX = 1\nFEE")
    shop.write("test_tax.py", "from prices import TAX\ndef test_tax(traceeval): traceeval.check(TAX)\n")
    run, tax = shop.run(AGAINST, process=True), "test_tax.py::test_tax"
    assert run.failing == {QUOTE: ["unapproved-change"]}
    assert "ImportError" in run.finding(tax, "new-case")["message"]


def test_with_nothing_stored_only_a_new_test_may_go_uncompared(shop):
    edit(shop, "src/prices.py", "FEE", "TAX = 1\nFEE")
    old = (shop.path / "test_prices.py").read_text(encoding="utf-8")
    (shop.path / "test_prices.py").unlink()
    shop.write(
        "test_moved.py", f"from prices import TAX\n{old}\ndef test_tax(traceeval): traceeval.check(TAX)"
    )
    run = shop.run(AGAINST, process=True)
    older = (one.replace("prices", "moved") for one in (QUOTE, FEE, PARTS, f"{PARTS}#2"))
    assert run.failing == {key: ["missing-snapshot"] for key in older}
    assert run.notes["test_moved.py::test_tax"] == ["new-case"]


@pytest.mark.slow
def test_tests_that_read_a_changed_file_of_today_are_refused(shop, repo, monkeypatch):
    monkeypatch.setenv("BACKWARDS", str(shop.path / "rate.txt")[::-1])
    edit(
        shop, "src/prices.py", "RATE = 2", "import os\nRATE = int(open(os.environ['BACKWARDS'][::-1]).read())"
    )
    shop.write("rate.txt", "2")
    repo.commit()
    shop.write("rate.txt", "3")
    run = shop.run("--traceeval-against=code:HEAD", "-k", "quote", process=True)
    assert run.failing == {QUOTE: ["baseline-refused"]}
    assert "today's rate.txt" in run.out


@pytest.mark.slow
def test_why_names_the_line_behind_a_check_and_behind_a_test_that_now_fails(shop, repo):
    edit(shop, "src/prices.py", "RATE = 2", "RATE = 3")
    edit(shop, "src/prices.py", "FEE = 5", "CHARGE = 5")
    before = repo.git("status", "--porcelain", "--ignored")
    answer = why("pytest")
    assert (answer.ret, answer.causes) == (0, {"prices.py:1": [QUOTE], "prices.py:3": [FEE]}), answer.out
    assert repo.git("status", "--porcelain", "--ignored") == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "finding"),
    [
        ("conftest", "changed"),
        ("ignore", "checks-weakened"),
        *((one, "baseline-refused") for one in ("same", "stale", "ignored")),
    ],
)
def test_the_old_tests_get_nothing_of_today(shop, repo, monkeypatch, tmp_path, kind, finding):
    shop.write(".gitignore", "__pycache__\nlocal.py\nstdout\nstderr\nrunpytest-*\n")
    shop.write("src/prices.py", "import os\ndef quote(n): return {'total': os.getenv('RATE', '2')}")
    shop.write("test_prices.py", "import prices\ndef test_quote(traceeval): traceeval.check(prices.quote(1))")
    if kind == "ignored":
        shop.write("src/local.py", "")
        edit(shop, "src/prices.py", "import os", "import os, local")
    repo.commit().git("branch", "-f", "main")
    if kind == "stale":
        shop.write(tmp_path / "site-packages/prices.py", (shop.path / "src/prices.py").read_text())
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    if kind == "conftest":
        shop.write("conftest.py", "import os\nos.environ['RATE'] = '3'")
        repo.commit()
    elif kind != "same":
        edit(shop, "src/prices.py", "'2'", "'3'")
    if kind == "ignore":
        shop.write(TESTS_FILE, "ignore = ['$.total']")
    assert shop.run(AGAINST, process=True).failing == {QUOTE: [finding]}
    if kind == "ignored":
        shop.write(TESTS_FILE, 'lend = ["src/local.py"]')
        assert shop.run(AGAINST, process=True).failing == {QUOTE: ["changed"]}
