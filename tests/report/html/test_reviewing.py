"""A reviewer's work on the page, in Chromium and in Firefox."""

import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from pytest_traceeval.cli.project import find_suite
from pytest_traceeval.gate.options import Options
from pytest_traceeval.gate.state import OpenSuite
from pytest_traceeval.gather.why_page import card_of
from pytest_traceeval.report.html import render
from pytest_traceeval.report.html.page import Page, ShownCause
from pytest_traceeval.runs.stored import Stored
from pytest_traceeval.suites.case import Case
from pytest_traceeval.why.changes import DifferingCase, Reply
from tests.cli.calling import traceeval
from tests.report.html.pages import read
from tests.report.html.tabs import ChromiumTab

HERE = "--traceeval-in-process"
LINES = [f"line {n}\n" for n in range(1, 101)]


def changed(project, before, after, *args, cases=("a",)):
    """The page of a suite whose subject returned the expression `before`, and now returns `after`."""
    project.suite(f"return {before}", {"c.json": [{"id": id, "input": id} for id in cases]})
    project.approve(HERE)
    project.subject(f"return {after}")
    project.run(HERE, "--traceeval-html=page.html", "--tb=no", *args)
    return project.path / "page.html"


def shell(project, command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {name: value for name, value in os.environ.items() if name != "CI"} | {"PATH": path}
    environment["PYTEST_ADDOPTS"] += " -p no:hypothesispytest"
    return subprocess.run(
        command, shell=True, cwd=project.path, env=environment, capture_output=True, text=True, check=False
    )


def rows(tab):
    """Each row of the diff: its line numbers, then its texts."""
    cells = (
        "[...e.cells].map((cell) => cell.matches('.at') ? Number(cell.dataset.line ?? 0) : cell.textContent)"
    )
    return tab.all(".diff tr:not(.fold)", cells)


@pytest.mark.slow(sample=1)
def test_text_reads_as_on_a_code_review_site(project, tab):
    old = [*LINES[:49], "\tif a || b: \U0001f600 say('Zo\u00eb')\n", *LINES[50:]]
    new = [*LINES[:49], "\tif a + b: \U0001f600 say('Zoe\u0308')\n", "added\n", *LINES[50:]]
    tab.open(changed(project, repr("".join(old)), repr("".join(new))), "#s/c/a")
    tab.shows(".diff del mark", ["||", "Zo\u00eb"])
    assert tab.texts(".diff ins mark") == ["+", "Zoe\u0308"]
    assert "U+00EB -> U+0065 U+0308" in tab.texts(".diff .remark")[0]
    shown = rows(tab)
    assert shown[0] == [47, 47, "line 47"] and shown[-1] == [53, 54, "line 53"]
    assert shown[3] == [50, 0, old[49].rstrip("\n")] and shown[3][2].startswith("\t")

    tab.click(".fold button", "Previous 20")
    assert rows(tab)[0] == [27, 27, "line 27"]
    tab.click(".fold button", "Show 47 unchanged lines")
    assert rows(tab)[-1] == [100, 101, "line 100"]
    tab.click(".diff button", "Side by side")
    assert rows(tab)[0] == [27, "line 27", 27, "line 27"]
    assert [row[::2] for row in rows(tab)[23:26]] == [[50, 50], [0, 51], [51, 52]]

    for title, lines in (("Output of approved", old), ("Output of this run", new)):
        tab.click("summary", title)
        tab.shows("details[open] td.code", ["a", *(line.rstrip("\n") for line in lines)])
        tab.click("summary", title)


def test_a_long_line_is_folded_between_its_changes(project, tab):
    old, new = (f"{first} {'ab ' * 2000}{last}" for first, last in ("pq", "xy"))
    tab.open(changed(project, repr(old), repr(new)), "#s/c/a")
    tab.shows(".diff ins mark", ["x", "y"])
    assert tab.texts(".diff .within") == ["Show 5,761 unchanged characters"] * 2
    tab.click(".diff ins .within")
    assert tab.texts(".diff td ins") == [new]


@pytest.mark.slow(sample=1)
def test_the_copied_command_approves_exactly_the_ticked_cases(project, tab):
    keys = ["it's $HOME *", "b", "bb", "c", "odd"]
    project.suite(
        "return f'{x} || 1'", {"c.json": [{"id": id, "input": id} for id in (*keys, "gone", "spared")]}
    )
    project.approve(HERE)
    project.write("cases/s/c.json", [{"id": id, "input": id} for id in keys])
    project.subject("return f'{x} + 1' if x != 'odd' else 'slip'")
    project.run(HERE, "--traceeval-html=page.html", "--traceeval-pending=from ci", "--tb=no")
    tab.open(project.path / "page.html")
    assert [title.split()[0] for title in tab.texts(".alike button")] == ["1", "2", "4"]
    tab.click("#list li .tick", "s/c/gone")
    tab.click(".alike .tick", "4 cases")
    tab.click("#list li .tick", "s/c/bb")
    tab.shows("#ticked", ["4 cases ticked"])
    assert tab.all("#copy", "e.disabled") == [True]
    assert tab.all(".alike .tick", "e.indeterminate") == [False, True, True]
    reason = 'x\'s `new` "form" for $j'
    tab.type("#reason", reason)
    tab.reload()
    tab.shows("#ticked", ["4 cases ticked"])
    tab.click("#copy")
    tab.shows("#copy", ["Copied"])
    tab.click("#search")
    tab.paste()
    [command] = tab.all("#search", "e.value")
    assert shlex.split(command)[2].startswith("--from=")
    done = shell(project, command)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {key for key, output in project.stored().items() if "+" in output} == {
        "c/it's $HOME *",
        "c/b",
        "c/c",
    }
    assert project.stored()["c/odd"] == "odd || 1" and project.ledger()[-1]["reason"] == reason
    assert project.stored().keys() == {f"c/{key}" for key in (*keys, "spared")}


def test_neither_a_tick_nor_a_removal_passes_to_an_output_that_was_not_shown(project, visit):
    cases = [{"id": id, "input": id} for id in "ab"]
    project.suite("return x", {"c.json": cases})
    project.approve(HERE)
    project.write("cases/s/c.json", cases[:1])
    project.subject("return 1")
    project.run(HERE, "--traceeval-html=page.html")
    tab = ChromiumTab(visit).open(project.path / "page.html", "#s/c/b")
    tab.shows("details[open] td.code", ["b"])
    tab.press("x")
    tab.type("#reason", "gone")
    [removal] = tab.all("#command", "e.value")
    tab.click("#list li .tick", "s/c/a")
    project.write("cases/s/c.json", cases)
    project.subject("return 2")
    project.run(HERE, "--traceeval-html=page.html")
    tab.reload()
    assert tab.all("#list .tick", "e.checked") == [False, False] and tab.all("#reason", "e.value") == [""]
    assert traceeval(*shlex.split(removal)[1:]).ret != 0 and project.stored() == {"c/a": "a", "c/b": "b"}


@pytest.mark.slow(sample=1)
def test_a_leak_cannot_be_ticked_and_stays_a_leak_when_it_is_run_again(project, tab):
    page = changed(project, "f'{x} || 1'", "f'{x} + 1'", "--traceeval-scope=c/[ab]", cases="abz")
    tab.open(page)
    assert "c/[ab]" in tab.texts(".scope")[0] and "traceeval why" in tab.texts(".next li")[0]
    assert tab.all(".alike tbody tr", "e.querySelectorAll('.tick').length") == [0, 1]
    tab.press("j")
    tab.shows(".heading h2", ["s/c/z failed"])
    tab.press("x")
    assert tab.all("main .tick", "1") == [] and tab.all("#approval", "e.hidden") == [True]
    tab.click("summary", "Run it again")
    tab.wait("details[open] pre")
    again = shell(project, tab.texts("details[open] pre")[-1])
    assert "scope-leakage" in again.stdout and "1 failed" in again.stdout
    tab.press("j")
    tab.press("x")
    tab.shows("#ticked", ["1 case ticked"])
    assert "scope-leakage" in tab.texts("#blocked")[0]


@pytest.mark.slow(sample=1)
def test_keys_and_links_do_what_a_reader_expects(project, tab):
    long = "a-very-long-key-" * 20
    tab.open(changed(project, "'a\\n' * 200", "'b\\n' * 200", cases=[long]), "#s/c/gone")
    assert "no case s/c/gone" in tab.texts("[role=alert]")[0]
    inside = "e.clientWidth > 100 && e.getBoundingClientRect().right <= innerWidth"
    assert set(tab.all(".example .quiet", inside)) == {True}
    tab.press("/")
    tab.type("#search", "long")
    tab.press("Escape")
    tab.press("j")
    tab.wait(".diff")
    assert tab.all("#search", "e.value") == ["long"]
    tab.click("#list a")
    tab.press("PageDown")
    tab.until(lambda: tab.all(".reading", "e.scrollTop > e.clientHeight / 2"), [True])
    tab.press("PageUp")
    tab.until(lambda: tab.all(".reading", "e.scrollTop"), [0])


# The view follows a change of the pane's size only in the browser's next frame.
FILLS_ITS_PANE = (
    "Math.abs(e.viewBox.baseVal.height / e.style.getPropertyValue('--unit') - e.clientHeight) < 1"
)


@pytest.mark.slow(sample=1)
def test_against_zoom_and_enlarge_last_from_case_to_case(project, tab):
    def graph(x):
        nodes = [{"id": id, "x": at, "y": 0, "width": 40, "height": 20} for id, at in (("p", 0), ("q", x))]
        return {"id": "root", "width": 900, "height": 300, "children": nodes}

    project.suite("return x", {"a.json": graph(100), "b.json": graph(100) | {"b": 1}}, 'kind = "layout"')
    project.approve(HERE, "--traceeval-freeze=run01")
    project.subject(f"return x | {graph(500)}")
    project.run(HERE, "--traceeval-html=page.html")
    tab.open(project.path / "page.html", "#s/a")
    tab.wait(".panes svg[viewBox]")
    tab.type("#against", "run01")
    tab.press("Enter")
    tab.until(lambda: tab.texts("figcaption")[0], "Before: run01")
    tab.click("button", "Enlarge")
    tab.until(lambda: tab.all(".enlarged .panes svg", FILLS_ITS_PANE), [True, True])
    fitted = tab.texts(".scale")
    tab.click("button", "Zoom in")
    zoomed = tab.texts(".scale")
    tab.click("#next")
    tab.shows(".heading h2", ["s/b failed"])
    tab.shows(".scale", zoomed)
    assert (
        zoomed != fitted
        and tab.texts("figcaption")[0] == "Before: run01"
        and tab.all(".figure.enlarged", "1")
    )
    tab.click("button", "Fit")
    tab.shows(".scale", fitted)


def png(*red):
    image, data = Image.new("RGB", (300, 200), "white"), io.BytesIO()
    for pixel in red:
        image.putpixel(pixel, (255, 0, 0))
    image.save(data, "PNG")
    return data.getvalue()


PIXEL = """
const image = Object.assign(new Image(), { src: document.querySelector(arg[0]).getAttribute("href") });
await image.decode();
const context = Object.assign(document.createElement("canvas"), { width: 400, height: 400 }).getContext("2d");
context.drawImage(image, 0, 0);
return [...context.getImageData(arg[1], arg[2], 1, 1).data];
"""


@pytest.mark.slow(sample=1)
def test_a_raster_shows_before_after_a_slider_and_the_changed_pixels(project, tab):
    tab.open(changed(project, f"{{'plot': {png()}}}", f"{{'plot': {png((17, 150))}}}"), "#s/c/a")
    size = "300 \u00d7 200"
    captions = [f"Before: approved, {size}", f"After: this run, {size}", "Before | after"]
    tab.shows(".images figcaption", [*captions, "1 changed pixel, from (17, 150) to (17, 150)"])
    assert tab.script(PIXEL, [".images figure:nth-child(1) image", 17, 150]) == [255, 255, 255, 255]
    assert tab.script(PIXEL, [".images figure:nth-child(2) image", 17, 150]) == [255, 0, 0, 255]
    assert [tab.script(PIXEL, [".mask", x, 150])[3] for x in (16, 17, 18)] == [0, 255, 0]
    tab.click(".slider input")
    tab.press("End")
    assert tab.all(".slider svg + svg", "getComputedStyle(e).clipPath") == ["inset(0px 0px 0px 100%)"]
    tab.click("button", "Zoom to the change")
    left, top, width, height = tab.all(".images svg", "e.getAttribute('viewBox').split(' ').map(Number)")[0]
    assert width < 50 and (left + width / 2, top + height / 2) == pytest.approx((17.5, 150.5))


def test_an_svg_is_a_diff_and_a_drawing_whose_script_never_runs(project, tab):
    def drawing(colour):
        script = "<script>top.ran = 1; document.querySelector('rect').style.fill = 'black'</script>"
        root = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran = 1">'
        rect = f'<rect width="9" height="9" style="fill:{colour}"/>'
        return repr(f'<?xml version="1.0"?>\n{root}\n{rect}\n{script}</svg>\n')

    tab.open(changed(project, drawing("red"), drawing("blue")), "#s/c/a")
    tab.shows(".diff mark", ["red", "blue"])
    assert tab.script(PIXEL, [".images figure:nth-child(2) image", 4, 4]) == [0, 0, 255, 255]
    assert tab.script("return [window.ran ?? null, document.scripts.length]") == [None, 3]


def test_a_commands_files_and_streams_read_as_diffs(project, tab):
    before = {"exit": 0, "stdout": "ok", "stderr": "", "files": {"a/model.py": "x = 1\n", "old.txt": "gone"}}
    after = {
        "exit": 2,
        "stdout": "ok",
        "stderr": "boom",
        "files": {"a/model.py": "x = 2\n", "new.txt": "hi\n"},
    }
    page = changed(project, repr(before), repr(after))
    tab.open(page, "#s/c/a")
    titles = ["stderr", *(f"files \u203a {name}" for name in ("a/model.py", "new.txt", "old.txt"))]
    tab.shows(".diff header b", titles)
    assert tab.texts(".diff .code del") == ["x = 1", "gone"]
    assert tab.texts(".diff .code ins") == ["boom", "x = 2", "hi"]
    assert tab.texts(".differences td") == ["exit", "0", "2"]
    assert read(page)["c/a"]["texts"][-1].count('"""\n      x = 2\n      """') == 1


@pytest.mark.slow(sample=1)
def test_each_cause_lists_its_cases_and_each_case_shows_its_cause(project, tab):
    project.suite(files={"c.json": [{"id": "a", "input": 1}]})
    opened, cards = OpenSuite(find_suite("s", project.path), Options()), []
    for key, why in (("a", ""), ("lost", "it is unstable"), ("z", "")):
        replies = (Reply(Stored(key, "", output)) for output in (10, 11))
        change = DifferingCase(opened, Case(key, None, opened.suite.path), *replies, unexplained=why)
        change.leaks = key == "z"
        cards.append(card_of(change))
    patch = "@@ -14 +14 @@\n-\treturn total * 10\n+\treturn total * 11 # <b>\n"
    causes = [
        ShownCause("prices.py:14", "leaks into 1 case", patch, [("s", "z")], True),
        ShownCause("prices.py:9", "changes 1 case in scope", "", [("s", "a")], False),
    ]
    page = project.write("page.html", render(Page("fails", "2 causes", "", cards, causes=causes)).encode())
    tab.open(page)
    assert tab.texts(".cause h3 code") == ["prices.py:14", "prices.py:9"] and tab.texts(".cause a") == [
        "z",
        "a",
    ]
    tab.click(".cause button", "leaks into")
    tab.shows(".heading h2", ["s/z differs"])
    assert tab.texts("#list .key") == ["z"] and tab.texts(".cause ins") == ["+\treturn total * 11 # <b>\n"]
    assert tab.texts(".differences td")[1:] == ["10", "11"]
    tab.open(page, "#s/lost")
    assert "No cause was found: it is unstable" in tab.texts("main")[0] and tab.texts(".cause") == []
