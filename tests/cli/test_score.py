import io
import json
import math
import sys

import pytest

from pytest_traceeval.cli import main
from tests.trace import datasets, samples


@pytest.fixture
def root(tmp_path):
    return datasets.write(
        tmp_path / "data", [samples.terrain(), samples.harbor(), samples.dots(1, 1), samples.dots(2)]
    )


@pytest.fixture
def predictions(root):
    """Half a box and the right letter; right boxes and a wrong count; a point a half-life off; nothing."""
    terrain, harbor, dot, _ = datasets.read_rows(root)
    half_life = 0.035 * math.hypot(600, 400)
    return [
        {
            "instance_id": terrain["instance_id"],
            "response": 'So {"annotation": [210, 175, 240, 205], "answer": "a"}',
        },
        {"instance_id": harbor["instance_id"], "answer": 2, "annotation": harbor["annotation_gt"]["value"]},
        {
            "key": f"{dot['task']}/1",
            "response": json.dumps({"answer": 1, "annotation": [20 + half_life, 30.5]}) + ".",
        },
    ]


@pytest.fixture
def score(tmp_path, capsys):
    def run(root, lines, *flags, encoding="utf-8", end="\n"):
        path = tmp_path / "predictions.jsonl"
        text = "".join((line if isinstance(line, str) else json.dumps(line)) + end for line in lines)
        path.write_bytes(text.encode(encoding))
        return main(["score", str(root), str(path), *flags]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("flags", "totals"),
    [
        ((), [0.75, 0, 0.75]),
        (("--formula=additive",), [0.75, 0.5, 0.75]),
        (("--formula=answer",), [1, 0, 1]),
        (("--answer-weight=3", "--annotation-weight=1"), [0.875, 0, 0.875]),
        (("--format-weight=0.2",), [0.8, 0.2, 0.6]),
    ],
)
def test_totals_follow_the_formula_and_a_missing_prediction_counts_as_zero(
    score, root, predictions, flags, totals
):
    code, out, err = score(root, predictions, "--json", *flags)
    report = json.loads(out)
    assert (code, err) == (0, "")
    assert [one["scores"] and one["scores"]["total"] for one in report["instances"]] == pytest.approx(
        [*totals, None]
    )
    assert report["overall"]["total"] == pytest.approx(sum(totals) / 4)
    dots = report["tasks"][samples.DOTS]["queries"]["single"]
    assert (dots["instances"], dots["missing"], dots["total"]) == (2, 1, pytest.approx(totals[2] / 2))


def test_the_table_has_a_line_for_each_task_and_query(score, root, predictions):
    lines = [line.split() for line in score(root, predictions)[1].splitlines()]
    assert lines[1:3] == [
        ["1", "0", "1.000", "0.500", "1.000", "0.750", name]
        for name in (samples.TERRAIN, "lowest_terrain_tile")
    ]
    assert lines[-1] == ["4", "1", "0.500", "0.500", "0.500", "0.375", "overall"]


def test_a_terminal_gets_a_progress_bar(score, root, predictions, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    assert json.loads(score(root, predictions, "--json")[1])["format"] == 1
    assert "Scoring" in terminal.getvalue()


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n \n")])
def test_a_file_as_windows_saves_it_scores_the_same(score, root, predictions, encoding, end):
    assert score(root, predictions, encoding=encoding, end=end) == score(root, predictions)


def test_every_real_instance_scores_one_against_itself(score, shared):
    root = shared / "data/trace/mixed"
    perfect = [
        {
            "instance_id": row["instance_id"],
            "response": json.dumps({n: row[f"{n}_gt"]["value"] for n in ("answer", "annotation")}),
        }
        for row in datasets.read_rows(root)
    ]
    report = json.loads(score(root, perfect, "--json")[1])
    assert len(report["tasks"]) == 12
    assert report["overall"] == {
        "instances": 24,
        "missing": 0,
        "answer": 1,
        "annotation": 1,
        "format": 1,
        "total": 1,
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "it ends before the JSON value does"),
        ("3", "it is not a JSON object"),
        ("[", "it starts a JSON list"),
        ("```", "it is a Markdown fence"),
        ("{}\r{}", "the file's lines end in CR alone"),
        ({"answer": 1}, "it names no instance"),
        ({"instance_id": "x", "answer": 1}, 'the dataset has no instance with the instance_id "x"'),
        ({"key": f"{samples.DOTS}/1", "answer": 1}, "line 3 is a prediction for the same instance"),
        ({"key": f"{samples.DOTS}/2", "output": "2"}, 'give either "response"'),
        ({"key": f"{samples.DOTS}/2", "response": ["2"]}, '"response" is ["2"], not a string'),
    ],
)
def test_a_bad_prediction_is_refused_with_its_line(score, root, predictions, line, cause):
    code, out, err = score(root, [*predictions, line])
    assert (code, out) == (4, "")
    assert f"predictions.jsonl:4: {cause}" in err


def test_what_cannot_be_scored_is_refused(score, root, predictions):
    assert "holds no prediction" in score(root, [])[2]
    assert "train_instances.jsonl: cannot be read" in score(root / "images", predictions)[2]
    assert "not both 0" in score(root, predictions, "--answer-weight=0", "--annotation-weight=0")[2]
    assert "from 0 to 1" in score(root, predictions, "--format-weight=nan")[2]
    (root / datasets.read_rows(root)[2]["images"][0]["path"]).unlink()
    assert (
        "train_instances.jsonl:3: points are scored by the size of the image" in score(root, predictions)[2]
    )
