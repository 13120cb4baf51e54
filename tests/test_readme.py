from tests.doc_blocks import follow, text_of
from tests.gate.checkout import Checkout
from tests.project import CHECKOUT

TESTS = """
from prices import quote

def test_bulk():
    assert quote(100)["total"] == 800

def test_single():
    assert quote(1)["total"] > 0
"""


def test_the_example_does_what_it_shows_in_the_tutorials_project(project, monkeypatch):
    Checkout(project, monkeypatch)
    project.write("test_prices.py", TESTS)
    beginning, _ = text_of("tutorial.md").split("## Catch a leak")
    follow(project, beginning + (CHECKOUT / "README.md").read_text(encoding="utf-8"))
