import json

import pytest

ONE = {"input": 1, "expected": 1}
TREE = ["a.json", "b.jsonl", "c.txt", "x/d.json", "x/y/e.json", "z/f1.JSON"]


@pytest.mark.parametrize(
    ("settings", "stems"),
    [
        ("", {"a", "b", "x/d", "x/y/e", "z/f1"}),
        ('files = ["*.json"]', {"a"}),
        ('files = ["./x/*.json", "x/d.json"]', {"x/d"}),
        ('files = ["**/*.json"]', {"a", "x/d", "x/y/e", "z/f1"}),
        ('files = ["x/**/*.json"]', {"x/d", "x/y/e"}),
        ('files = ["x/**"]', {"x/d", "x/y/e"}),
        ('files = ["?/f[0-9].json", "c.txt"]', {"z/f1", "c"}),
        ('files = ["[a-d].json", "x/[a-d].json"]', {"a", "x/d"}),
        ('files = ["**/*.json", "!x/**"]', {"a", "z/f1"}),
        ('root = "x"', {"d", "y/e"}),
    ],
)
def test_globs_choose_the_files_under_the_root(cases_of, settings, stems):
    cases = cases_of(dict.fromkeys(TREE, '{"id": "i", "input": 1}'), settings)
    assert {key.removesuffix("/i") for key in cases} == stems


def test_the_files_of_tools_and_of_a_suite_within_are_no_cases(cases_of):
    others = [
        "node_modules/m/x.json",
        "package.json",
        ".vscode/x.json",
        "._a.json",
        "env/x.json",
        "in/x.json",
    ]
    files = dict.fromkeys(["a.json", *others], ONE) | {"env/pyvenv.cfg": "", "in/traceeval.toml": ""}
    assert list(cases_of(files)) == ["a"]


@pytest.mark.parametrize(
    ("settings", "case", "outputs"),
    [
        ("", "a.json", "out/{key}.json"),
        ("", "a.json", "{key}.out.json"),
        ('root = "in"', "in/a.json", "{key}.json"),
    ],
)
def test_recorded_outputs_are_told_from_cases(cases_of, settings, case, outputs):
    files = {case: ONE, outputs.format(key="a"): 1}
    assert list(cases_of(files, settings, f'outputs = "{outputs}"')) == ["a"]


@pytest.mark.parametrize(
    ("settings", "names"), [("", {"a.json", "b.dot"}), ('files = "*.dot"', {"a.dot", "b.dot"})]
)
def test_a_file_in_a_kinds_format_gives_way_to_the_case_of_its_name(cases_of, settings, names):
    files = {"a.json": ONE, "a.dot": "", "b.dot": ""}
    files["dot_kind.py"] = "from pytest_traceeval import Kind\nkind = Kind(readers={'.dot': lambda *_: 1})"
    cases = cases_of(files, f'kind = "dot_kind:kind"\n{settings}')
    assert {case.file.name for case in cases.values() if not case.problem} == names


def test_a_link_back_up_the_tree_repeats_no_case(cases_of, tmp_path):
    (tmp_path / "s/x").mkdir(parents=True)
    (tmp_path / "s/x/up").symlink_to("..")
    assert list(cases_of({"a.json": ONE})) == ["a"]


def test_two_files_that_yield_one_key_are_both_invalid_and_other_cases_run(project):
    a = {"id": "a", **ONE}
    files = {"f.json": [a, {"id": "b", **ONE}], "f.jsonl": json.dumps(a), "g.json": [a], "g/a.json": ONE}
    project.suite(files=files)
    run = project.run()
    assert run.failing == {"f/a": ["invalid-case"], "g/a": ["invalid-case"]}
    assert run.outcomes["f/b"] == "passed"
    assert "4 failed, 1 passed" in run.out
    assert all(name in run.finding("g/a", "invalid-case")["message"] for name in ("g.json", "g/a.json"))


@pytest.mark.parametrize(
    "settings", ['files = ["a.json", "*.jsno"]', 'root = "absent"', 'files = ["none.json"]']
)
def test_a_glob_or_a_root_with_no_case_fails_the_session(project, settings):
    project.suite(files={"a.json": ONE, "none.json": []}, settings=settings)
    run = project.run()
    assert (run.ret, run.of_suites) == (1, ["empty-suite"])


def test_no_case_is_lost_to_the_folders_that_pytest_passes_over(project):
    names = ["build/a", "dist/x/a", "venv/a", "x.egg/a", "CVS/a", "a[1]", "b[1]/a", "a::b"]
    project.suite(files={f"{name}.json": ONE for name in names})
    (project.path / "cases/s/dangling.json").symlink_to("absent.json")
    assert project.run().outcomes == dict.fromkeys(names, "passed") | {"dangling": "failed"}


def test_node_ids_are_unique_and_each_selects_its_case(project):
    ids = ["a", "a[1]", "a::b", "a%3A%3Ab", "a b", "a/b", "é", "a\nb", "a:", " a"]
    project.suite(files={"f.json": [{"id": id, **ONE} for id in ids]})
    project.suite(name="far", settings='root = "../../data"')
    project.write("data/x/g.json", [{"id": "b", **ONE}])
    nodeids = {key: case["nodeid"] for key, case in project.run().cases.items()}
    assert len(set(nodeids.values())) == len(ids) + 1
    assert nodeids["f/a"] == "cases/s/f.json::a"
    assert nodeids["x/g/b"] == "cases/far/traceeval.toml::x/g/b"
    keys = sorted(nodeids)
    for half in (keys[::2], keys[1::2]):
        assert sorted(project.run(*(nodeids[key] for key in half)).cases) == half


def test_a_case_file_named_like_a_test_is_only_a_case(project):
    settings = 'files = ["src/*"]\nsnapshot = false\n[fields]\ninput = "$text"'
    project.suite(
        files={"src/test_a.py": "def broken(:\n", "src/test_b.txt": ">>> 1\n2\n"}, settings=settings
    )
    run = project.run()
    assert (run.ret, run.outcomes) == (0, {"src/test_a": "passed", "src/test_b": "passed"})
