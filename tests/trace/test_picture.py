import base64

from tests.report.html.pages import read
from tests.trace import samples


def sides(suite, sample, *args, settings=""):
    suite.build([sample])
    suite.run("--traceeval-html=page.html", *args, settings=settings)
    return read(suite.project.path / "page.html")[sample.key]["sides"]


def boxes(side, legend):
    return [[*s["points"][0], *s["points"][1]] for s in side["shapes"] if s.get("legend") == legend]


def test_a_wrong_box_is_drawn_beside_the_right_one_on_the_image(suite):
    sample = samples.terrain()
    right = sample.row["annotation_gt"]["value"]
    sample.annotate([1, 2, 30, 40])
    (side,) = sides(suite, sample)
    assert base64.b64decode(side["shapes"][0]["image"].partition(",")[2]) == sample.image
    assert (boxes(side, "stored"), boxes(side, "recomputed")) == ([[1, 2, 30, 40]], [right])


def test_each_member_of_a_map_has_its_path_and_a_malformed_one_is_left_out(suite):
    sample = samples.dots()
    sample.annotate({"a b": [[1, 2], "bad", [3, 4]]}, "point_set_map")
    (side,) = sides(suite, sample)
    assert [(shape["path"], shape["points"]) for shape in side["shapes"][1:]] == [
        ("$.annotation_gt.value['a b'][0]", [[1, 2]]),
        ("$.annotation_gt.value['a b'][2]", [[3, 4]]),
    ]


def test_a_run_from_another_image_is_not_drawn_on_todays(suite):
    sample = samples.harbor()
    suite.build([sample])
    assert suite.run("--snapshot-update", settings="snapshot = true").ret == 0
    sample.image = samples.picture((640, 400))
    before, after = sides(suite, sample, settings="snapshot = true")
    assert {shape.get("legend") for shape in before["shapes"]} == {"stored"}
    assert after["shapes"][0]["points"] == [[0, 0], [640, 400]]


def test_a_badge_on_another_tile_is_outlined_with_its_own_tile_under_the_findings_line(suite):
    sample = samples.terrain()
    badges = sample.record["render_map"]["candidate_label_bboxes_px_by_label"]
    badges["A"] = badges["B"]
    (side,) = sides(suite, sample)
    [[line, _]] = read(suite.project.path / "page.html")[sample.key]["findings"][0]["lines"]
    marks = {shape["legend"]: shape["points"] for shape in side["shapes"] if shape.get("title") == line}
    corners = sample.tile("A")["polygon"]
    assert marks == {
        "stray letter": [badges["B"][:2], badges["B"][2:]],
        "its own tile": [*corners, corners[0]],
    }
