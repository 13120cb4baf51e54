"""The page in a real Chromium."""

import json
import re

import pytest

from tests.cli.calling import traceeval
from tests.report import hostile
from tests.trace import datasets

expect = pytest.importorskip("playwright.sync_api").expect
HERE = "--traceeval-in-process"


def view_box(page, pane=0):
    return [float(n) for n in page.locator(".panes svg").nth(pane).get_attribute("viewBox").split()]


def titles(page, selector):
    return page.locator(f".panes {selector} > title").all_text_contents()


@pytest.mark.slow
def test_the_real_leak_can_be_filtered_opened_located_and_zoomed(project, shared, visit):
    data = shared / "data/ptolemy"
    # tests/real/test_leak.py judges all the graphs. Of these, some move and some hold only noise.
    leaks = [name for name in json.loads((data / "changed.json").read_text())["moved"] if name[0] in "bcd"]

    def lay_out_as(folder):
        settings = f"""
            kind = "layout"
            root = {json.dumps(str(data / "graphs"))}
            files = ["flat/[bcd]*.json"]
            noise = 1e-6
            subjects.elkjs.outputs = {json.dumps(f"{data / folder}/{{key}}.json")}
        """
        project.write("cases/s/traceeval.toml", settings)

    lay_out_as("elkjs-0.13.0")
    project.approve()
    lay_out_as("elkjs-0.13.0-include-children")
    project.run("--traceeval-scope=when:cross-boundary", "--traceeval-html=page.html", "--tb=no")
    page = visit(project.path / "page.html")
    expect(page.locator("h1")).to_have_text("Failed")
    expect(page.locator("#list h2").first).to_have_text("scope-leakage2")

    page.select_option("#finding", label="scope-leakage (2)")
    listed = page.locator("#list .key").all_text_contents()
    assert sorted(listed) == [f"flat/{name}" for name in leaks]
    page.fill("#search", "cartracking")
    page.locator("#list a").click()
    expect(page.locator("figcaption")).to_have_text(["Before: approved", "After: this run"])

    name = "flat/continuous_cartracking_CarTracking"
    before, after = (
        {node["id"]: (node["x"], node["y"]) for node in json.loads(file.read_text())["children"]}
        for file in (data / f"elkjs-0.13.0{how}/{name}.json" for how in ("", "-include-children"))
    )
    moved = {id for id in before if before[id] != pytest.approx(after[id], abs=1e-3)}
    assert {title.split()[1] for title in titles(page, ".box.plain.moved")} == moved
    crossings = json.loads((data / "metrics.json").read_text())[name]["crossings"]
    assert page.locator(".panes svg").first.locator(".point.notice").count() == crossings > 0
    expect(page.locator(".metrics tr", has_text="crossings").locator("td").first).to_have_text(str(crossings))

    whole = view_box(page)
    page.locator(".finding h3 button").first.click()
    assert page.locator(".lit").count() >= 2 * len(moved)
    page.locator(".finding .owner button").first.click()
    node = page.locator(".finding .owner b").first.text_content()
    assert [title.split()[1] for title in titles(page, ".box.lit")] == [node, node]
    left, top, width, height = view_box(page, 1)
    assert width < whole[2] and left < after[node][0] < left + width and top < after[node][1] < top + height

    page.get_by_label("Zoom in").click()
    assert view_box(page)[2] == pytest.approx(width / 1.5) == view_box(page, 1)[2]
    page.locator(".panes svg").first.hover()
    page.mouse.wheel(0, -300)
    expect(page.locator(".panes svg").first).not_to_have_attribute(
        "viewBox", re.compile(f" {int(width / 1.5)}\\.")
    )
    page.get_by_role("button", name="Overlaid").click()
    assert page.locator(".panes svg").count() == 1 and page.locator(".trail").count() == len(moved)
    page.get_by_role("button", name="Side by side").click()
    page.get_by_role("button", name="Fit").click()
    assert view_box(page) == pytest.approx(whole)
    last = [id for id in after if id in moved][-1]
    page.locator(".panes svg").last.locator(".box", has_text=f"node {last} at").click()
    expect(page.locator(".owner").get_by_text(last, exact=True).first).to_be_in_viewport()


def graph(**places):
    children = [{"id": id, "x": x, "y": y, "width": 40, "height": 20} for id, (x, y) in places.items()]
    return {"id": "root", "width": 2000, "height": 1000, "children": children}


@pytest.fixture
def layouts(project):
    """In case `a`, node q has moved onto p and r is gone. In `b`, q has only moved."""
    was = graph(p=(10, 10), q=(100, 10), r=(900, 900))
    files = {"a.json": was, "b.json": was | {"note": 1}}
    project.suite("return x", files, 'kind = "layout"')
    project.approve(HERE, "--traceeval-freeze=run01")
    now = [graph(p=(10, 10), q=(30, 20)), graph(p=(10, 10), q=(200, 10), r=(900, 900)) | {"note": 1}]
    project.subject(f"return {now!r}['note' in x]")
    project.run(HERE, "--traceeval-html=page.html")
    return project.path / "page.html"


def test_a_line_of_a_finding_leads_to_its_violation_and_marks_differ_in_outline(layouts, visit):
    page = visit(layouts, "#s/a")
    page.get_by_role("button", name="node p overlaps node q").click()
    assert titles(page, ".fault.lit") == ["node p overlaps node q, at (40, 25)"]
    assert {title.split()[1] for title in titles(page, ".box.lit")} == {"p", "q"}
    expect(page.locator(".metrics thead th")).to_have_text(
        ["Metric", "approved", "run01", "this run", "vs approved"]
    )
    expect(page.locator(".metrics tr", has_text="overlaps").locator("td")).to_have_text(["0", "0", "1", "+1"])

    outline = (
        "body => { const style = getComputedStyle(body); return style.strokeWidth + style.strokeDasharray }"
    )
    before = page.locator(".panes svg").first
    marks = (".plain:not(.moved, .removed)", ".moved", ".removed")
    outlines = [before.locator(f"{mark} .body").first.evaluate(outline) for mark in marks]
    outlines.append(page.locator(".panes .faulted .body").first.evaluate(outline))
    assert len(set(outlines)) == 4

    page.get_by_role("checkbox", name="overlaps").uncheck()
    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".panes .fault")).to_be_hidden()
    page.get_by_label("Against").select_option(label="run01")
    expect(page.locator("figcaption").first).to_have_text("Before: run01")


def test_the_page_is_worked_by_keyboard_and_by_dragging(layouts, visit):
    page = visit(layouts)
    for key, name in (("j", "s/a"), ("j", "s/b"), ("k", "s/a")):
        page.keyboard.press(key)
        expect(page.locator(".heading h2")).to_contain_text(name)
    page.keyboard.press("/")
    page.keyboard.type("s/b")
    page.keyboard.press("Enter")
    expect(page.locator(".heading h2")).to_contain_text("s/b")
    page.keyboard.press("4")
    expect(page.locator("figcaption")).to_have_text(["After: this run"])
    whole = view_box(page)
    page.keyboard.press("+")
    start = view_box(page)
    assert start[2] < whole[2]
    for _ in range(20):
        if page.locator(".panes svg:focus").count():
            break
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    panned = view_box(page)
    assert panned[0] > start[0] and panned[1:] == pytest.approx(start[1:])
    page.locator(".panes svg").hover()
    page.mouse.down()
    page.mouse.move(1300, 300, steps=2)
    page.mouse.up()
    assert view_box(page)[0] < panned[0]
    page.keyboard.press("o")
    expect(page.locator("main h2").first).to_have_text("Next")
    page.go_back()
    expect(page.locator(".heading h2")).to_contain_text("s/b")


# WCAG 2's contrast ratio, of every piece of text against the nearest background.
LEAST_CONTRAST = """() => {
  const linear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => linear(v / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ground = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour.startsWith("rgba") ? ground(e.parentElement) : colour;
  };
  const texts = [...document.querySelectorAll("body *:not(script, svg *)")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3));
  const ratios = texts.map((e) => light(getComputedStyle(e).color) / light(ground(e)));
  return [light(ground(document.body)), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


def test_text_has_the_contrast_of_wcag_aa_in_light_and_dark(layouts, visit):
    page = visit(layouts, "#s/a")
    expect(page.locator(".metrics")).to_be_visible()
    light, least_in_light = page.evaluate(LEAST_CONTRAST)
    page.emulate_media(color_scheme="dark")
    dark, least_in_dark = page.evaluate(LEAST_CONTRAST)
    assert light > 0.9 and dark < 0.1 and min(least_in_light, least_in_dark) >= 4.5
    page.get_by_role("button", name="Light or dark").click()
    assert page.evaluate(LEAST_CONTRAST)[0] == light


def test_a_diff_has_that_contrast_too(project, visit):
    project.suite("return 'same\\n' * 30 + 'one \\0 two'", {"c.json": [{"id": "a", "input": 1}]})
    project.approve(HERE)
    project.subject("return 'same\\n' * 30 + 'one \\0 three\\n'")
    project.run(HERE, "--traceeval-html=page.html")
    page = visit(project.path / "page.html", "#s/c/a")
    page.get_by_label("Tick this case").check()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST)[1] >= 4.5


def test_the_odd_change_stands_out_and_a_long_list_is_drawn_in_pages(project, visit):
    cases = [{"id": f"n{n:03}", "input": n, "tags": ["lucky"] * (n == 7)} for n in range(130)]
    project.suite("return {'n': x}", {"c.json": cases})
    project.approve(HERE)
    project.subject("return {'n': x + (x == 120), 'version': 2}")
    project.run(HERE, "--traceeval-html=page.html", "--tb=no")
    page = visit(project.path / "page.html")
    expect(page.locator(".alike button")).to_have_text(
        [re.compile(r"^1 case.*\$\.n"), re.compile("^129 cases")]
    )
    expect(page.locator("#list .key").first).to_have_text("c/n120")
    expect(page.locator("#list a")).to_have_count(100)
    page.get_by_role("button", name="Show 30 more").click()
    expect(page.locator("#list a")).to_have_count(130)
    page.locator(".alike button").first.click()
    expect(page.locator("#list .key")).to_have_text(["c/n120"])
    expect(page.locator(".differences td")).to_have_text(["n", "120", "121", "version", "absent", "2"])
    page.get_by_role("button", name="Clear").click()
    for words, shown in (("lucky", "1 of"), ("$.version 121", "2 of"), ("nothing", "0 of")):
        page.fill("#search", words)
        expect(page.locator("#shown")).to_have_text(f"{shown} 130 shown")


def test_users_text_stays_text(project, visit):
    hostile.plant(project)
    project.run(HERE, "--traceeval-html=page.html")
    page = visit(project.path / "page.html")
    assert sorted(page.locator("#list .key").all_text_contents()) == sorted(f"c/{t}" for t in hostile.SHOWN)
    for text in hostile.SHOWN:
        page.locator("#list").get_by_title(f"s/c/{text}", exact=True).click()
        expect(page.locator(".heading h2")).to_have_text(f"s/c/{text} failed")
        assert page.locator(".panes text").all_text_contents() == [text, text]
        assert page.locator(".finding .details").first.text_content() == text
        assert page.locator(".metrics tbody th").text_content() == text
        assert page.locator("script").count() == 3 and page.locator("img").count() == 0


ON_TOP = """(pane, points) => points.map(([x, y]) => {
  const at = new DOMPoint(x, y).matrixTransform(pane.getScreenCTM());
  return document.elementFromPoint(at.x, at.y).tagName;
})"""


def test_a_trace_instance_shows_its_image_and_its_finding_leads_to_the_hidden_tile(project, shared, visit):
    root = json.dumps(str(shared / "data/trace/two-tasks"))
    project.write("cases/s/traceeval.toml", f'kind = "trace-dataset"\nroot = {root}\n')
    project.run("--traceeval-html=page.html", "-k", "farmstead")
    page = visit(project.path / "page.html")
    row_19 = datasets.load(shared / "data/trace/two-tasks")[19]
    page.fill("#search", str(row_19.row["instance_seed"]))
    page.locator("#list a").click()
    expect(page.locator(".legend label")).to_have_text(
        ["stored", "recomputed", "tile that hides it", "hidden tile"]
    )
    assert page.locator(".panes text").count() == 0
    page.locator(".finding .details button").click()
    left, top, right, bottom = row_19.record["render_map"]["candidate_label_bboxes_px_by_label"]["D"]
    letter = [
        [left + (right - left) * x / 10, top + (bottom - top) * y / 10]
        for x in range(3, 8)
        for y in range(2, 9)
    ]
    assert set(page.locator(".panes svg").evaluate(ON_TOP, letter)) == {"image"}
    page.get_by_role("button", name="Fit").click()
    whole = view_box(page)
    for lead in (".finding .details button", ".finding h3 button"):
        page.locator(lead).click()
        outlines = [line.get_attribute("points") for line in page.locator(".lit .body").all()]
        for outline, tile in zip(outlines, (row_19.tile("tile_08_08"), row_19.tile("D")), strict=True):
            assert outline.startswith(" ".join(f"{x},{y}" for x, y in tile["polygon"]).replace(".0,", ","))
        assert view_box(page)[2] < whole[2]
        page.get_by_role("button", name="Fit").click()
    decoded = """async (element) => {
      const image = Object.assign(new Image(), { src: element.getAttribute("href") });
      await image.decode();
      return image.naturalWidth === Number(element.getAttribute("width"));
    }"""
    assert page.locator(".panes image").first.evaluate(decoded)


def test_the_page_of_two_runs_opens(layouts, project, visit):
    project.approve(HERE, "-k", "b.json")
    assert traceeval("diff", "s", "run01", "approved", "--html", "diff.html").ret == 1
    page = visit(project.path / "diff.html")
    expect(page.locator("h1")).to_have_text("approved differs from run01")
    page.keyboard.press("j")
    expect(page.locator("figcaption")).to_have_text(["Before: run01", "After: approved"])
    assert [title.split()[1] for title in titles(page, ".moved")] == ["q", "q"]
