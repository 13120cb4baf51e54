"""Every part of the gate agrees that another encoding of an image is no change."""

import pytest

from tests.gate.checkout import GATE, Checkout
from tests.report.html.test_data import page_of

FAST = "--traceeval-in-process"
DRAWS = """
    import io
    from PIL import Image

    f.calls = getattr(f, "calls", 0) + 1
    image, file = Image.new("RGB", (9, 9), x), io.BytesIO()
    image.putpixel((1, 2), {pixel})
    image.save(file, "PNG", compress_level={level})
    return {{"picture": file.getvalue(), "colour": x}}
"""
CASES = {"a.json": {"input": "red"}, "b.json": {"input": "blue"}}


def draws(pixel="(0, 0, 0)", level="9"):
    return DRAWS.format(pixel=pixel, level=level)


@pytest.mark.slow
def test_another_encoder_is_no_change_to_any_part_of_the_gate(project, monkeypatch):
    project.suite(draws(), CASES, repeat=2)
    project.approve(FAST)
    assert project.run(FAST, "--traceeval-freeze=first").ret == 0
    project.settings('[preserve]\nfirst = ["b"]', repeat=2)
    checkout = Checkout(project, monkeypatch).branch()
    before = project.tree()

    # The two calls of each case are encoded differently too.
    project.subject(draws(level="f.calls % 2"))
    project.approve(FAST)
    assert project.tree() == before
    assert project.run(FAST, GATE, "--traceeval-scope=a").ret == 0

    project.subject(draws("(0, 0, x == 'red')", "0"))
    assert project.run(FAST, "--traceeval-scope=b").failing == {"a": ["scope-leakage"]}
    project.approve(FAST, "--traceeval-scope=a")
    checkout.commit()
    project.subject(draws("(0, 0, x == 'red')", "5"))
    assert project.run(FAST, GATE).ret == 0


def test_an_optimiser_may_rewrite_a_stored_image_but_not_change_a_pixel(project, monkeypatch):
    from PIL import Image

    project.suite(draws(), CASES)
    project.approve(FAST)
    checkout = Checkout(project, monkeypatch).branch()
    stored = sorted(project.path.glob("snapshots/s/approved/**/*.png"))
    for path in stored:
        Image.open(path).copy().save(path, compress_level=1)
    checkout.commit()
    assert len(stored) == 2 and project.run(FAST, GATE).ret == 0

    project.subject(draws("(0, 0, 1)"))
    for path in stored:
        image = Image.open(path)
        image.putpixel((1, 2), (0, 0, 1))
        image.save(path)
    checkout.commit()
    assert project.run(FAST, GATE).ret == 1


@pytest.mark.slow
def test_the_fixtures_bytes_and_long_numbers_cross_xdist_into_the_store(project):
    project.write(
        "test_a.py", "def test_a(traceeval): traceeval.check({'gz': b'\\x1f\\x8b\\x08' + bytes(9)})"
    )
    project.suite("return [x, b'\\xff']", {"a.json": '{"input": 0.12345678901234567891}'})
    project.approve("-n", "1")
    tree = project.tree()
    assert [data for name, data in tree.items() if name.endswith(".gz")] == [b"\x1f\x8b\x08" + bytes(9)]
    assert [data for name, data in tree.items() if name.endswith(".bin")] == [b"\xff"]
    assert b"0.12345678901234567891" in tree["s/approved/a.json"]
    assert project.run(FAST).ret == 0


def test_the_bytes_of_an_svg_are_stored_as_one_and_read_as_a_diff_and_a_drawing(project):
    draws = """return b'<?xml version="1.0"?>\\n<svg >\\n<rect fill="%s"/>\\n</svg>'"""
    project.suite(draws % "red", {"a.json": {"input": 1}})
    project.approve(FAST)
    assert b"red" in project.tree()["s/approved/a~files/output.svg"]
    project.subject(draws % "blue")
    run, page = page_of(project, FAST)
    assert '+<rect fill="blue"/>' in run.out
    (row,) = page["a"]["findings"][0]["table"]["rows"]
    assert row["image"]["after"]["url"].startswith("data:image/svg+xml") and row["diff"]["blocks"]
