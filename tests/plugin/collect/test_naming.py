"""Every node id is unique, and selects its case."""

import json

import pytest

import tests.gate.scene  # noqa: F401 - it spares each run its imports

IDS = ["a", "a[1]", "a[1][2]", "a[", "[x]", "b[c::d]", "a::b", "a%3A%3Ab", "a:", ":a", "::", "a/b", "a ", "A"]
IDS += ["two\nlines", "two%0Alines", "nul\0", "\ud800", "é", "a~2", "()", "-k", 7]


def cases(ids):
    return [{"id": id, "input": number, "expected": number} for number, id in enumerate(ids)]


def assert_each_selects_itself(project, count):
    whole = project.run("--traceeval-in-process")
    nodeids = {case["nodeid"]: case["key"] for case in whole.report["cases"]}
    assert (whole.ret, len(nodeids), len(whole.cases)) == (0, count, count), whole.out
    for nodeid, key in nodeids.items():
        run = project.run("--traceeval-in-process", nodeid)
        assert (run.ret, list(run.cases)) == (0, [key]), nodeid
    return nodeids


def test_awkward_ids_and_twins(project):
    twins = [{"input": 0, "expected": 0}] * 2 + [{"id": "same", "input": n, "expected": n} for n in (1, 1, 2)]
    project.suite(files={"c.json": cases(IDS) + twins})
    nodeids = assert_each_selects_itself(project, len(IDS) + len(twins))
    assert nodeids["cases/s/c.json::a"] == "c/a"
    assert all(nodeid.count("::") == 1 for nodeid in nodeids)


def test_awkward_files(project):
    files = ["a b.json", "x[1].json", "x::y.json", "build/c.json", "é/c.json", "test_c.json", "__init__.json"]
    project.suite(files={file: cases(["a"]) for file in files} | {"one.json": {"input": 1, "expected": 1}})
    project.write("cases/s/lines.jsonl", json.dumps(cases(["a"])[0]))
    assert_each_selects_itself(project, len(files) + 2)


@pytest.mark.slow
def test_a_file_outside_the_suites_folder_is_named_by_the_settings_and_its_key(project):
    project.suite(settings='root = "../../data"\norder_check = true')
    project.write("data/c.json", cases(["a", "a[1]", "a::b"]))
    project.write("data/order-check.json", {"input": 1, "expected": 1})
    nodeids = assert_each_selects_itself(project, 5)
    assert nodeids["cases/s/traceeval.toml::c/a"] == "c/a"


def test_a_node_id_that_names_no_case_is_a_usage_error(project):
    project.suite(files={"c.json": cases(["a"])})
    assert project.run("cases/s/c.json::b").ret == 4
