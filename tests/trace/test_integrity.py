"""The checks of any task, on a task that has no contract."""

from tests.trace import datasets, samples
from tests.trace.planting import assert_caught, put

BOX, POINT, SEGMENT = [0, 0, 600, 400], [600, 0.5], [[1, 2], [3, 4]]
GOOD = {
    **{
        "bbox": BOX,
        "bbox_set": [BOX],
        "bbox_sequence": [BOX],
        "bbox_map": {"a": BOX},
        "bbox_set_map": {"a": [BOX]},
    },
    **{"point": POINT, "point_set": [POINT], "point_sequence": [POINT], "point_map": {"a": POINT}},
    **{"point_set_map": {"a": [POINT], "b": []}, "segment": SEGMENT, "segment_set": [SEGMENT]},
}


def annotated(sort, value):
    return lambda sample: sample.annotate(value, sort)


def answered(sort, value):
    return lambda sample: sample.answer(value, sort)


def shifted(value):
    if isinstance(value, dict):
        return {key: shifted(member) for key, member in value.items()}
    return list(map(shifted, value)) if isinstance(value, list) else value + 500


def test_each_annotation_type_has_its_shape_and_stays_inside_the_image(suite):
    faults = {f"{sort} wrapped": (annotated(sort, [value]), "is not a") for sort, value in GOOD.items()}
    faults |= {
        f"{sort} outside": (annotated(sort, shifted(value)), "600 x 400 image")
        for sort, value in GOOD.items()
    }
    faults |= {
        "no area": (annotated("bbox", [5, 5, 5, 9]), "has no area"),
        "corners": (annotated("bbox", [9, 9, 5, 5]), "out of order"),
        "negative": (annotated("point", [-1, 5]), "not inside"),
        "boolean": (annotated("point", [True, 5]), "is not a point"),
        "bare box for a set": (annotated("bbox_set", BOX), "is not a box"),
        "null for a set": (annotated("bbox_set", None), "is not a list"),
        "repeated key": (annotated("point_map", {"a": POINT, "a ": POINT}), "repeats another"),
        "unknown": (annotated("polygon", []), "is unknown"),
    }
    named = {name: (change, "trace-annotation", words) for name, (change, words) in faults.items()}
    assert_caught(
        suite, samples.dots(), named, {sort: annotated(sort, value) for sort, value in GOOD.items()}
    )


def test_each_answer_type_has_its_shape(suite):
    good_and_bad = {
        **{
            "integer": (3, "3"),
            "number": (-0.6, True),
            "string": ("Iraq", " "),
            "option_letter": ("A", "AB"),
        },
        **{
            "pi_expression": ("2π", 6.28),
            "index_list": ([0, 2], [0.5]),
            "matrix": ([[1], [2]], [[1], [2, 3]]),
        },
    }
    faults = {
        f"bad {sort}": (answered(sort, bad), "trace-answer", "not of its type")
        for sort, (_, bad) in good_and_bad.items()
    }
    faults["true"] = (answered("integer", True), "trace-answer", "not of its type")
    faults["unknown"] = (answered("colour", "red"), "trace-answer", "is unknown")
    assert_caught(
        suite,
        samples.dots(),
        faults,
        {sort: answered(sort, good) for sort, (good, _) in good_and_bad.items()},
    )


def test_a_row_is_held_to_its_record(suite):
    def rescored(sample):
        for place in (sample.row, sample.record):
            place["reward_contract"]["annotation"]["type"] = "point"

    faults = {
        "query": (lambda s: s.row.update(query_id="other"), "trace-query", "disagree on query_id"),
        "scene": (lambda s: s.row.update(scene_id="other"), "trace-integrity", "disagree on scene_id"),
        "domain": (lambda s: s.row.update(domain="other"), "trace-integrity", "disagree on domain"),
        "task": (put("taxonomy.task_id", "other"), "trace-integrity", "disagree on task"),
        "reward": (put("reward_contract.answer.id", "x"), "trace-integrity", "disagree on reward_contract"),
        "answer": (put("answer_gt.value", 2), "trace-answer", "disagree on answer_gt"),
        "true for one": (put("answer_gt.value", True), "trace-answer", "disagree on answer_gt"),
        "annotation": (put("annotation_gt.value", []), "trace-annotation", "disagree on annotation_gt"),
        "projection": (put("projected_annotation.point_set", []), "trace-annotation", "projected_annotation"),
        "scored as another type": (rescored, "trace-annotation", "reward_contract scores it as"),
        "prompt": (lambda s: s.row.update(prompt="Say 1."), "trace-prompt", "disagree on prompt."),
        "variant": (lambda s: s.row["prompt_variants"].pop("answer_only"), "trace-prompt", "answer_only"),
        "part": (put("render_map", ...), "trace-record", "has no render_map"),
        "not an image": (lambda s: setattr(s, "image", s.image[:-30]), "trace-integrity", "not a whole PNG"),
        "format": (
            lambda s: setattr(s, "image", samples.picture(sort="JPEG")),
            "trace-integrity",
            "it is jpeg",
        ),
    }
    assert_caught(suite, samples.dots(count=1), faults)


def test_each_damaged_instance_is_named_and_the_rest_pass(suite, tmp_path):
    keys = suite.build([samples.dots(seed) for seed in range(18)])
    rows, lines = datasets.read_rows(suite.root), datasets.shard_lines(suite.root)
    images = [suite.root / row["images"][0]["path"] for row in rows]
    outside = suite.root.parent / "outside.png"
    outside.write_bytes(samples.picture())

    rows[0]["versions"]["code_hash"] = "2.0"
    lines[1] = lines[1].replace(b'"render_map": {}', b'"render_map": {"x": 1}')
    images[2].write_bytes(samples.picture((601, 400)))
    images[3].unlink()
    rows[4]["images"][0]["path"] = "../outside.png"
    rows[5]["images"][0]["path"] = str(outside)
    images[6].unlink()
    images[6].symlink_to(outside)
    rows[7]["trace_ref"] = rows[17]["trace_ref"]
    rows[8]["trace_ref"]["line_index"] = 99
    rows[9]["trace_ref"]["line_index"] = -9
    rows[10]["trace_ref"]["shard_id"] = "../../outside.png"
    lines[11] = lines[11][:100]
    lines[12] = lines[12].replace(b'"render_map": {}', b'"render_map": NaN')
    del rows[13]["trace_ref"]["shard_id"]
    images[14].write_text("version https://git-lfs.github.com/spec/v1\n")
    rows[15]["instance_id"] = rows[14]["instance_id"]
    datasets.write_rows(suite.root, [*rows, '{"task": ', rows[16]])
    datasets.write_shard(suite.root, lines)

    words = [
        *("instance_id: stated", "trace_record_hash: stated", "image_hash of", "it is missing"),
        *["leaves the dataset's folder"] * 3,
        *("disagree on instance_id", "ends after 18 lines", "is negative", "leaves the dataset's folder"),
        *("line_index 11: not valid JSON", "NaN is not a number", "jsonl:14: it has no trace_ref.shard_id"),
        *("git lfs pull", "repeats the instance_id of line 15"),
    ]
    expected = dict(zip(keys, words, strict=False))
    expected["train_instances.jsonl/line-19"] = "jsonl:19: it ends before"
    expected[f"{keys[16]}~2"] = "repeats the instance_id of line 17"
    run = suite.run()
    assert run.failing == {key: ["trace-integrity"] for key in expected}
    for key, cause in expected.items():
        assert cause in "\n".join(one["message"] for one in run.cases[key]["findings"]), key
    assert [run.outcomes[key] for key in keys[16:]] == ["passed", "passed"]


def test_two_instances_with_one_task_and_seed_fail(suite):
    key, _ = suite.build([samples.dots(1, count=1), samples.dots(1, count=2)])
    assert (
        "repeats the task and instance_seed of line 1"
        in suite.run().finding(f"{key}~2", "trace-integrity")["message"]
    )


def test_a_truncated_shard_fails_the_instances_that_it_lost(suite):
    keys = suite.build([samples.dots(seed) for seed in range(6)])
    shard, lines = suite.root / "traces" / datasets.SHARD, datasets.shard_lines(suite.root)
    whole = shard.read_bytes()
    datasets.write_shard(suite.root, lines[:4])
    shard.write_bytes(whole[: shard.stat().st_size + 5])
    run = suite.run()
    assert run.failing == {key: ["trace-integrity"] for key in keys[4:]}
    assert "ends after 4 lines; it may be truncated" in run.out
    assert run.of_suites == ["trace-integrity"]
