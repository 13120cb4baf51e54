"""The Markdown, as GitHub's own parser renders it."""

from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_traceeval.report.markdown import escape
from tests.cli.calling import traceeval

PIECES = [
    *"\\`*_[]()|~#!$@:<>&;-+=. 1a",
    "www.a.com",
    "http://a.com",
    "b@a.com",
    "&amp;",
    "<b>",
    "1. ",
    "---",
]
TEXT = "<script>x</script></svg> `a` ``` | ::error:: [l](http://a.com) ![i](x) **b** @team b@a.com #1 :+1:"


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.runs = [], []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))
        self.text = "".join(self.runs)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.runs.append(data)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
@example("    code")
@example("- item")
@example(TEXT)
def test_escaped_text_renders_as_itself_in_a_paragraph_an_item_and_a_cell(text):
    for form, tags in (
        ("{}", ["p"]),
        ("- {}", ["ul", "li"]),
        ("| {} |\n| --- |", ["table", "thead", "tr", "th"]),
    ):
        page = Page(form.format(escape(text)))
        assert (page.tags, page.text.strip("\n")) == (tags, text)


def test_no_run_of_text_holds_a_mention_or_an_issues_number():
    runs = Page(escape("ask @team about #12")).runs
    assert not any("@team" in run or "#12" in run for run in runs)


def test_users_text_stays_text_in_the_whole_report(project):
    declaration = f"[declaration]\npolicy = '{TEXT}'\nconditions = [{{ name = '{TEXT}', cases = '*' }}]"
    cases = [{"id": TEXT, "input": TEXT}, {"id": "a\n# b\x1b[0m", "input": "\n```\n````\n# c\n<img>"}]
    project.suite("raise ValueError(x)", {"c.json": cases}, f'name = "1. x"\n{declaration}')
    assert traceeval("declare", "cases/s").ret == 0
    project.run("--traceeval-markdown=out.md", "--traceeval-freeze=one")
    page = Page((project.path / "out.md").read_text())
    table = {"table", "thead", "tbody", "tr", "th", "td"}
    assert set(page.tags) == {"h1", "h2", "h3", "p", "ul", "li", "strong", "pre", "code", *table}
    assert [page.tags.count(tag) for tag in ("h1", "pre", "strong", "td")] == [1, 2, 2, 4 * 3 + 3]
    assert f"Policy: {TEXT}" in page.text and f"in c/{TEXT}" in page.text and "\x1b" not in page.text
    assert page.text.startswith("traceeval: failed")


def test_the_file_keeps_every_line_of_a_finding(project):
    project.suite(files={"c.json": {"input": dict.fromkeys(range(80), 1), "expected": {}}})
    project.run("--traceeval-markdown=out.md")
    assert (project.path / "out.md").read_text().count("added 1") == 80
