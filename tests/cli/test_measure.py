import json
import sys

import pytest

from pytest_traceeval.cli import main
from tests.layout.graphs import node, root, routes

CROSSED = routes([(0, 5), (10, 5)], [(5, 0), (5, 10)])
PILED = root(node("a\x1b[2J"), node("b", 39.9))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "crossed.json").write_text(json.dumps(CROSSED), encoding="utf-16")
    (tmp_path / "piled.json").write_text(json.dumps(PILED))
    (tmp_path / "bad.json").write_text(json.dumps(root(node("n", x="1"))))


def test_json_is_one_object_keyed_by_the_paths_given(capsys):
    assert main(["measure", "./crossed.json", "piled.json", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert list(found) == ["./crossed.json", "piled.json"]
    assert (found["./crossed.json"]["crossings"], found["./crossed.json"]["route_length"]) == (1, 20)
    (violation,) = found["piled.json"]["violations"]
    assert (violation["name"], violation["nodes"]) == ("layout-overlap", ["a\x1b[2J", "b"])


def test_text_lists_metrics_and_violations_with_ids_as_text(capsys):
    assert main(["measure", "piled.json"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"piled.json", "area 1,000,000", "overlaps 1"} <= set(lines)
    assert lines[-1] == r"layout-overlap node a\x1b[2J overlaps node b, at (39.95, 10)"


def test_the_tolerance_can_be_set(capsys):
    assert main(["measure", "piled.json", "--json", "--tolerance", "0.2"]) == 0
    assert json.loads(capsys.readouterr().out)["piled.json"]["overlaps"] == 0
    assert main(["measure", "piled.json", "--tolerance", "nan"]) == 4


def test_a_bad_file_is_named_and_the_others_are_still_measured(capsys):
    assert main(["measure", "bad.json", "gone.json", "crossed.json", "--json"]) == 4
    out, err = capsys.readouterr()
    assert list(json.loads(out)) == ["crossed.json"]
    assert 'bad.json: cannot be measured as an ELK graph: node n: `x` is "1"' in err
    assert "gone.json: cannot be read" in err


def test_a_missing_extra_says_how_to_install_it(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "shapely", None)
    assert main(["measure", "crossed.json"]) == 4
    assert "pip install 'pytest-traceeval[layout]'" in capsys.readouterr().err
