"""Planting faults in instances whose hashes are then made right again."""

import json

import pytest


def put(path, value):
    """A change that sets the record's value at a dotted path, or with `...` removes it."""

    def change(sample):
        *parents, name = path.split(".")
        place = sample.record
        for parent in parents:
            place = place[parent]
        if value is ...:
            del place[name]
        else:
            place[name] = value

    return change


def forget(value, *names):
    """Remove these optional repeats from everywhere in a record, as if the generator never wrote them."""
    if isinstance(value, dict):
        for name in names:
            value.pop(name, None)
        for member in value.values():
            forget(member, *names)


def plant(suite, sample, changes):
    """Run one dataset with an instance for each change. Gives each one's findings, by the change's name."""
    instances = {name: sample.reseeded(seed) for seed, name in enumerate(changes)}
    for name, change in changes.items():
        change(instances[name])
    suite.build(list(instances.values()))
    run = suite.run()
    assert run.of_suites == [], run.out
    return {name: run.cases[instance.key]["findings"] for name, instance in instances.items()}


def assert_caught(suite, sample, faults, allowed=None):
    """Each fault is (change, finding, words of it). Each allowed change must leave no finding at all."""
    allowed = {"untouched": lambda sample: None, **(allowed or {})}
    found = plant(suite, sample, {name: fault[0] for name, fault in faults.items()} | allowed)
    wrong = {name: found[name] for name in allowed if found[name]}
    for name, (_, finding, words) in faults.items():
        failing = [one for one in found[name] if one["fails"]]
        # A planted fault that is caught by its hashes, or that breaks the kind, proves nothing of its clause.
        strays = {one["name"] for one in failing} & {"trace-integrity", "kind-error"} - {finding}
        if strays or not any(one["name"] == finding and words in one["message"] for one in failing):
            wrong[name] = found[name]
    if wrong:
        pytest.fail(json.dumps(wrong, indent=1))
