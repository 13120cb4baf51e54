import json
import subprocess
import sys

import pytest

from tests.trace import datasets, samples

SNAPSHOT = "snapshot = true"
SCOPE = f"--traceeval-scope={samples.HARBOR}/*"


def of_suite(run):
    return [(one["name"], one["fails"], one["message"]) for one in run.report["suites"][0]["findings"]]


def test_real_two_tasks_fails_on_its_two_misleading_pictures_alone(suite, shared):
    suite.root, suite.prompts = shared / "data/trace/two-tasks", shared / "data/trace/prompts"
    keys = [f"{row['task']}/{row['instance_seed']}" for row in datasets.read_rows(suite.root)]
    run = suite.run(settings='require_contracts = ["*"]')
    assert run.failing == {keys[3]: ["trace-candidate"], keys[19]: ["trace-candidate"]}
    assert run.notes == {keys[1]: ["trace-candidate"], keys[16]: ["trace-candidate"]}
    assert sum(case["outcome"] == "passed" and not case["findings"] for case in run.cases.values()) == 36
    assert "a tie of A, B and not B" in run.finding(keys[3], "trace-candidate")["message"]
    assert "a tie of A, B, C, D and not D" in run.finding(keys[19], "trace-candidate")["message"]
    assert of_suite(run) == []


def test_real_mixed_passes_as_checked_for_integrity_only(suite, shared):
    suite.root = shared / "data/trace/mixed"
    run = suite.run()
    assert (run.ret, list(run.outcomes.values()), run.notes) == (0, ["passed"] * 24, {})
    assert run.out.count("2 instances, checked for integrity only") == 12
    assert "held to its contract" not in run.out


def test_the_summary_gives_each_tasks_depth_and_spread_of_answers(suite):
    suite.build([samples.harbor(), *(samples.dots(seed, count) for seed, count in enumerate((1, 2, 2, 2)))])
    run = suite.run()
    assert run.ret == 0
    assert f"{samples.HARBOR}: 1 instance, held to its contract; answers 3 100%" in run.out
    assert f"{samples.DOTS}: 4 instances, checked for integrity only; answers 2 75%, 1 25%" in run.out
    [(name, fails, text)] = of_suite(run)
    assert (name, fails, samples.DOTS in text, samples.HARBOR in text) == (
        "trace-integrity",
        False,
        True,
        False,
    )
    assert not (suite.project.path / "snapshots/s/approved").exists()


@pytest.mark.parametrize(
    ("settings", "failure"),
    [
        ('require_contracts = ["*harbor*"]\nmax_answer_share = 0.75', None),
        ('require_contracts = ["task_toys__*"]', ("trace-integrity", f"no contract:\n  {samples.DOTS}")),
        ('require_contracts = ["*harbour*"]', ("trace-integrity", "matches no task")),
        ("max_answer_share = 0.7", ("trace-answer", f"of a task:\n  {samples.DOTS}: 2 in 3 of 4 (75%)")),
    ],
)
def test_a_task_as_a_whole_is_held_to_the_suites_limits(suite, settings, failure):
    suite.build([samples.harbor(), *(samples.dots(seed, count) for seed, count in enumerate((1, 2, 2, 2)))])
    run = suite.run(settings=settings)
    failing = [(name, text) for name, fails, text in of_suite(run) if fails]
    assert (run.ret, len(failing)) == ((1, 1) if failure else (0, 0))
    assert all(name == failure[0] and failure[1] in text for name, text in failing)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (
            lambda root: datasets.write_rows(root, datasets.read_rows(root)[1:]),
            "count: the report says 2; found 1 row",
        ),
        (
            lambda root: datasets.write_shard(root, [*datasets.shard_lines(root), b"{}"]),
            "the shard holds 3 lines",
        ),
        (lambda root: (root / "build_report.json").unlink(), "build_report.json: it is missing"),
        (lambda root: (root / "build_report.json").write_text("[]"), "no valid accepted_counts_by_task"),
    ],
    ids=["row lost", "record added", "no report", "bad report"],
)
def test_counts_are_held_to_the_build_report(suite, damage, words):
    suite.build([samples.dots(1), samples.dots(2)])
    damage(suite.root)
    run = suite.run()
    assert (run.ret, run.failing, run.of_suites) == (1, {}, ["trace-integrity"])
    assert words in of_suite(run)[0][2]


def test_without_prompts_the_suite_says_what_was_not_checked(suite):
    suite.build([samples.terrain()])
    suite.prompts = None
    [(name, fails, text)] = of_suite(suite.run())
    assert (name, fails) == ("trace-prompt", False)
    assert "illustrations_isometric_farmstead_v0" in text


def test_a_bundle_is_found_at_any_depth_with_any_line_ends_and_its_absence_fails(suite):
    _, harbor = suite.build([samples.terrain(), samples.harbor()])
    farm = suite.prompts / "illustrations_isometric_farmstead_v0.json"
    suite.project.write(
        f"prompts/a/b/{farm.name}", b"\xef\xbb\xbf" + farm.read_bytes().replace(b"\n", b"\r\n")
    )
    for path in suite.prompts.glob("*.json"):
        path.unlink()
    run = suite.run()
    assert run.failing == {harbor: ["trace-prompt"]}
    assert "holds no files named illustrations_isometric_harbor_v1.json" in run.out


def test_a_root_that_is_no_dataset_fails_with_the_remedy(suite):
    suite.root.mkdir()
    run = suite.run()
    assert (run.ret, list(run.failing.values())) == (1, [["trace-integrity"]])
    assert "to the folder that holds train_instances.jsonl" in run.out


@pytest.mark.parametrize(
    "line", ["max_answer_share = 60", 'require_contracts = "*"', 'contracts = ["mine.py"]']
)
def test_a_bad_setting_is_a_usage_error(suite, line):
    suite.build([samples.dots()])
    run = suite.run(settings=line)
    assert run.ret == 4
    assert line.split()[0] in run.out and "must be" in run.out


def test_xdist_gives_the_same_report(suite):
    wrong = samples.harbor().reseeded(2)
    wrong.answer(1)
    suite.build([samples.terrain(), samples.harbor(), wrong, *map(samples.dots, range(5))])
    alone = suite.run()
    assert alone.failing == {wrong.key: ["trace-answer"]}
    assert suite.run("-n", "2").report == alone.report


def test_a_missing_extra_says_how_to_install_it():
    code = "import sys; sys.modules['blake3'] = None\n"
    code += "from pytest_traceeval.cli import main; exit(main(['score', 'a', 'b']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 4
    assert "need blake3. Install with: pip install 'pytest-traceeval[trace]'" in done.stderr


class TestUnderTheGate:
    @pytest.fixture
    def approved(self, suite):
        instances = [samples.harbor(), samples.terrain()]
        suite.build(instances)
        assert suite.run("--snapshot-update", settings=SNAPSHOT).ret == 0
        return instances

    def test_the_instance_is_stored_with_a_hash_of_its_record(self, suite, approved):
        stored = suite.project.stored()[approved[1].key]
        assert stored["record_hash"] == datasets.digest(approved[1].record)
        assert set(stored) == {*approved[1].row, "images", "record_hash"} - {
            "task",
            "instance_seed",
            "versions",
        }
        assert "tile_00_00" not in json.dumps(stored)

    def test_a_new_version_and_more_instances_of_another_task_change_nothing(self, suite, approved):
        for instance in approved:
            instance.row["versions"]["code_hash"] = "2.0"
        new = [samples.harbor().reseeded(seed) for seed in (7, 8)]
        suite.build([approved[0], *new, approved[1]])
        run = suite.run(SCOPE, settings=SNAPSHOT)
        assert run.failing == {instance.key: ["missing-snapshot"] for instance in new}
        assert suite.run(SCOPE, "--snapshot-update", settings=SNAPSHOT).ret == 0

    @pytest.mark.parametrize(
        ("change", "path"),
        [
            (lambda sample: sample.record["render_spec"].update(palette="dusk"), "$.record_hash"),
            (lambda sample: setattr(sample, "image", samples.picture((640, 400))), "image_hash"),
        ],
        ids=["record", "image"],
    )
    def test_a_change_scoped_to_one_task_that_alters_another_is_a_leak(self, suite, approved, change, path):
        before = suite.project.tree()
        for instance in approved:
            change(instance)
        harbor, terrain = suite.build(approved)
        run = suite.run(SCOPE, settings=SNAPSHOT)
        assert run.failing == {harbor: ["unapproved-change"], terrain: ["scope-leakage"]}
        assert path in run.finding(terrain, "scope-leakage")["paths"][0]
        assert suite.run(SCOPE, "--snapshot-update", "--traceeval-reason=x", settings=SNAPSHOT).ret == 1
        assert suite.project.tree() == before

    @pytest.mark.parametrize("damaged", ["row", "shard"])
    def test_damage_loses_no_approved_output(self, suite, approved, damaged):
        before = suite.project.tree()
        if damaged == "row":
            datasets.write_rows(suite.root, [datasets.read_rows(suite.root)[0], "{"])
        else:
            datasets.write_shard(suite.root, datasets.shard_lines(suite.root)[:1])
        assert suite.run("--snapshot-update", "--traceeval-reason=x", settings=SNAPSHOT).ret == 1
        assert suite.project.tree() == before
