from tests.doc_blocks import follow, text_of
from tests.gate.checkout import Checkout
from tests.project import CHECKOUT


def test_the_example_does_what_it_shows_in_the_tutorials_project(project, monkeypatch):
    Checkout(project, monkeypatch)
    beginning, _ = text_of("tutorial.md").split("## Catch a leak")
    follow(project, beginning + (CHECKOUT / "README.md").read_text(encoding="utf-8"))
