import re
import shlex

from tests.project import CHECKOUT

README = (CHECKOUT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def test_the_example_gives_the_failures_that_it_shows(project):
    (program,) = blocks("python")
    project.write("cases/prices/traceeval.toml", blocks("toml")[0])
    project.write("cases/prices/prices.py", program)
    project.write("cases/prices/orders.jsonl", blocks("jsonl")[0])
    assert project.run("--snapshot-update").ret == 0
    project.write("cases/prices/prices.py", program.replace("(8 ", "(7 ").replace(" 10)", " 11)"))
    run = project.run(*shlex.split(blocks("sh")[-1])[1:])
    assert run.failing == {"orders/bulk": ["unapproved-change"], "orders/single": ["scope-leakage"]}
    for failure in blocks("text")[0].strip().split("\n\n"):
        assert failure in run.out


def test_every_link_in_the_manual_leads_to_a_file_and_every_page_is_linked():
    pages = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+)[#)]", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert [page for page in pages[1:] if page.resolve() not in linked] == []
