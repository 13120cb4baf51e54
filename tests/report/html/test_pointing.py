"""The page leads a reviewer to the right case, and to the right place in it."""

import io
import subprocess

import pytest
from PIL import Image

from tests.report.html.pages import read
from tests.report.html.tabs import ChromiumTab

HERE = "--traceeval-in-process"
VIEW = "e.getAttribute('viewBox').split(' ').map(Number)"


@pytest.fixture
def tab(visit):
    return ChromiumTab(visit)


def graph(q=100, **more):
    nodes = [{"id": id, "x": x, "y": 10, "width": 40, "height": 20} for id, x in (("p", 10), ("q", q))]
    return {"id": "root", "width": 900, "height": 300, "children": nodes, **more}


def lit(tab):
    """The caption of each pane, with the titles of the nodes that are lit in it."""
    titles = "[...e.querySelectorAll('.box.lit > title')].map((one) => one.textContent.split(', 40')[0])"
    return dict(tab.all(".panes figure", f"[e.firstChild.textContent, {titles}]"))


def test_a_finding_about_a_further_output_lights_its_place_in_that_outputs_drawing(project, tab):
    cases = [
        {"id": "variant", "input": graph(), "variants": [{"id": "again", "input": graph(again=1)}]},
        {"id": "settle", "input": graph(), "settle": True},
    ]
    subject = f"return {graph(30, again=1)} if 'again' in x else {graph(again=1)}"
    project.suite(subject, {"c.json": cases}, 'kind = "layout"')
    project.run("-n1", "--traceeval-html=page.html")
    for key, name in (
        ("variant", "the output for the variant again"),
        ("settle", "the answer to its own output"),
    ):
        tab.open(project.path / "page.html", f"#s/c/{key}")
        tab.shows("figcaption", ["this run", name])
        tab.type("[aria-label=Output]", "this")
        tab.press("Enter")
        tab.shows("figcaption", ["this run"])
        assert tab.all(".panes .faulted", "1") == []
        tab.click(".details button", "node p overlaps node q")
        assert lit(tab) == {"this run": [], name: ["node p at (10, 10)", "node q at (30, 10)"]}
    tab.open(project.path / "page.html", "#s/c/variant")
    tab.click(".finding h3 button", "variant-mismatch")
    assert lit(tab)["this run"] == [] and "node q at (30, 10)" in lit(tab)["the output for the variant again"]


def test_further_outputs_with_one_label_each_have_their_own_drawing(project):
    subject = (
        f"return { ({100: graph(40), 40: graph(30), 30: graph(30), 200: graph()}) }[x['children'][1]['x']]"
    )
    project.suite(
        subject, {"c.json": [{"id": "a", "input": graph(200), "settle": {"within": 5}}]}, 'kind = "layout"'
    )
    project.run(HERE, "--traceeval-html=page.html")
    sheet = read(project.path / "page.html")["c/a"]
    titles = {side["name"]: [shape["title"] for shape in side["shapes"]] for side in sheet["further"]}
    overlaps = [finding for finding in sheet["findings"] if finding["name"] == "layout-overlap"]
    assert len(overlaps) == 2 and all(one["lines"][0][0] in titles[one["further"]] for one in overlaps)


def test_what_settle_feeds_back_is_not_written_down_unscrubbed(project):
    subject = f"return ({graph(30)} if 'token' in x else {graph()}) | {{'token': 'hunter' + '2'}}"
    case = {"id": "a", "input": graph(), "settle": True}
    project.suite(
        subject, {"c.json": [case, {"id": "b", "input": graph()}]}, 'kind = "layout"\nignore = ["$.token"]'
    )
    project.run(HERE, "--traceeval-html=page.html", "--traceeval-pending=out")
    assert read(project.path / "page.html")["c/a"]["further"][0]["shapes"]
    assert "hunter2" not in (project.path / "out/pending.json").read_text("utf-8")


def png(*red):
    image, data = Image.new("RGB", (1200, 800), "white"), io.BytesIO()
    for pixel in red:
        image.putpixel(pixel, (255, 0, 0))
    image.save(data, "PNG")
    return data.getvalue()


def test_scattered_pixels_are_each_seen_and_no_zoom_leaves_a_change_off_screen(project, tab):
    dots = {"a": [(40, 30), (600, 400), (1150, 750)], "b": [(5, 790)]}
    project.suite(f"return {{'plot': {png()}}}", {"c.json": [{"id": id, "input": id} for id in dots]})
    project.approve(HERE)
    project.subject(f"return {{'plot': { ({id: png(*some) for id, some in dots.items()}) }[x]}}")
    project.run(HERE, "--traceeval-html=page.html", "--tb=no")
    tab.open(project.path / "page.html", "#s/c/a")
    tab.wait(".images svg[viewBox]")

    def view():
        return tab.all(".images svg", VIEW)[-1]

    shot = Image.open(io.BytesIO(tab.page.locator(".images svg").last.screenshot())).convert("RGB")
    left, top, width, _ = view()
    for x, y in dots["a"]:
        # Three pixels of the screen away from it, so that a speck would not do.
        red, green, _ = shot.getpixel(tuple(int(n * shot.width / width) + 3 for n in (x - left, y - top)))
        assert red - green > 60
    for dot in dots["a"]:
        tab.click("button", "Next spot")
        left, top, width, height = view()
        assert width < 50 and (left + width / 2, top + height / 2) == pytest.approx(dot, abs=1)
    tab.click(".heading h2")
    tab.press("+")
    zoomed = view()[2]
    assert zoomed == pytest.approx(width / 1.5)
    tab.press("j")
    tab.shows(".heading h2", ["s/c/b failed"])
    tab.wait(".images svg[viewBox]")
    left, top, width, height = view()
    assert width == pytest.approx(zoomed) and left < 5 < left + width and top < 790 < top + height


def test_the_list_has_the_odd_number_first_then_natural_order_and_follows_tags_and_back(project, tab):
    tags = {2: ["n1"], 3: ["a/b c"], 4: ["n1", "total"], 5: ["n10"]}
    cases = [{"id": f"n{n}", "input": n * n + 10, "tags": tags.get(n, [])} for n in range(1, 13)]
    project.suite("return {'t': f'Total: {x} EUR', 'u': 'a b'}", {"c.json": cases})
    project.approve(HERE)
    project.subject("return {'t': f'Total: {x + 1 + (x == 91)} EUR', 'u': 'a `b` c'}")
    project.run(HERE, "--traceeval-html=page.html", "--tb=no")
    tab.open(project.path / "page.html")
    everything = [f"c/n{n}" for n in (9, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12)]
    assert tab.texts("#list .key") == everything and "from 91 to 93" in tab.texts(".alike button")[0]
    # Our code is set as code, and the backticks of the user's text stay.
    assert set(tab.texts(".alike button code")) == {"$.t", "$.u"}
    for text in (*tab.texts(".alike button"), *tab.texts("#list .gist")):
        assert 'gained "`"' in text and text.count("`") == 2

    for typed, found in (("tag:N1", [2, 4]), ("a/b c", [3]), ("total", [4]), ("n1", [2, 4])):
        tab.page.fill("#search", typed)
        assert tab.texts("#list .key") == [f"c/n{n}" for n in found]
    tab.click(".alike button", "1 case")
    tab.shows(".heading h2", ["s/c/n9 failed"])
    tab.click("#clear")
    for keys in (["c/n9"], ["c/n2", "c/n4"], everything):
        tab.page.go_back()
        tab.shows("#list .key", keys)


def test_code_in_a_message_and_in_a_remedy_is_set_as_code(project, tab):
    project.suite("return x", {"a.json": graph(layout={"nope": 1})}, 'kind = "layout"')
    project.run(HERE, "--traceeval-html=page.html")
    tab.open(project.path / "page.html", "#s/a")
    tab.wait(".finding")
    assert tab.texts(".finding h3 code")[0] == "layout" and "`" not in tab.texts("body > :not(script)")[2]


def test_the_page_and_the_markdown_name_the_code_that_ran(project):
    project.suite(files={"c.json": {"input": 1}})

    def git(*words):
        me = ("-c", "user.name=a", "-c", "user.email=a@example.org")
        return subprocess.check_output(["git", *me, *words], cwd=project.path, text=True)

    for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "one")):
        git(*command)
    project.subject("return 2")
    project.run(HERE, "--traceeval-html=page.html", "--traceeval-markdown=out.md")
    stamp = f"Run on commit {git('rev-parse', 'HEAD')[:12]} with uncommitted changes"
    assert all(stamp in (project.path / name).read_text("utf-8") for name in ("page.html", "out.md"))
