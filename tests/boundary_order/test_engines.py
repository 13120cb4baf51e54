import shutil

import pytest

from tests.project import CHECKOUT

ORDERS = ("two-container", "three-parent", "multi-scc")
PACKAGES = {"elkjs": "elkjs", "dagre": "@dagrejs/dagre"}


def misordered(run):
    broken = {"subject-error", "subject-crash", "unsupported", "invalid-output"}
    assert sorted(run.cases) == sorted(ORDERS), run.out
    assert not any(broken.intersection(names) for names in run.failing.values()), run.out
    return [key for key, names in run.failing.items() if "layout-order" in names]


@pytest.fixture
def orders(suite, monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(CHECKOUT / "node_modules"))

    def run(engine):
        if engine == "dot" and not shutil.which("dot"):
            pytest.skip("Graphviz is not installed")
        if engine != "dot" and not (
            shutil.which("node") and (CHECKOUT / "node_modules" / PACKAGES[engine]).is_dir()
        ):
            pytest.skip(f"{engine} is not installed; run `npm ci`")
        files = (f"cases/boundary-order/{key}.json" for key in ORDERS)
        return suite.run(*files, f"--traceeval-subject={engine}", "--traceeval-repeat=1")

    return run


@pytest.mark.slow
def test_elkjs_mirrors_the_witness(orders):
    run = orders("elkjs")
    assert misordered(run) == ["two-container"]
    assert "006 is not above 008" in run.out
    assert "00c is not above 00a" in run.out


@pytest.mark.slow
def test_dagre_gets_all_three_orders(orders):
    assert misordered(orders("dagre")) == []


@pytest.mark.slow
def test_dot_fails_multi_scc(orders):
    assert misordered(orders("dot")) == ["multi-scc"]
