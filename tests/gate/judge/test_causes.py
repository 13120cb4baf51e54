"""`vary`, and naming what an unstable answer depends on."""

import itertools
import random
import re
import shlex
import time

import pytest

from pytest_traceeval.gate.judge.causes.order_check import find_polluters
from pytest_traceeval.gate.judge.causes.search import counter_or_chance, find_causes
from pytest_traceeval.subjects import surroundings
from pytest_traceeval.subjects.answer import Answer
from pytest_traceeval.subjects.surroundings import VARIATIONS, Surroundings
from tests.project import PYTHON

WORDS = {
    "timezone": "time zone",
    "locale": "locale",
    "columns": "columns",
    "home": "home folder",
    "umask": "umask",
    "hash": "hash order",
    "state": "leftover state",
    "clock": "clock or random",
}
SUBJECT = """
    import locale, os, sys, time

    calls = []

    def f(names):
        calls.append(names)
        mask = os.umask(0)
        os.umask(mask)
        parts = {
            "timezone": time.localtime(0).tm_hour,
            "locale": locale.setlocale(locale.LC_ALL, ""),
            "columns": os.environ.get("COLUMNS"),
            "home": os.path.expanduser("~"),
            "umask": mask,
            "hash": hash("a"),
            "state": calls.count(names),
            "clock": time.time_ns(),
        }
        return " ".join(str(parts[name]) for name in names.split("+") if name in parts)

    if __name__ == "__main__":
        for line in sys.stdin:
            print('{"output": "%s"}' % f(line.split('"')[-2]), flush=True)
"""
SHELL = """
    read name
    case $name in
    *timezone*) date +%z;; *locale*) echo "$LC_ALL";; *columns*) echo "$COLUMNS";; *home*) echo ~;;
    *umask*) umask;; *hash*) echo $PYTHONHASHSEED;;
    *clock*) echo >> log; od -An -N8 -tx8 /dev/urandom;; *state*) echo >> calls; wc -l < calls;;
    *outside*) n=1; until mkdir ../$n 2>&-; do n=$((n + 1)); done; echo $n;;
    esac
"""
SORTS = {
    "function": ('python = "subject:f"', ["timezone", "state", "clock+home", "stable"]),
    "server": (
        f'server = [{PYTHON}, "-S", "subject.py"]',
        [*WORDS, "locale+columns", "umask+state", "stable"],
    ),
    "command": ('command = ["sh", "subject.sh"]\nio = "text"', [*WORDS, "stable"]),
}


def suite(project, subject, names, settings="vary = true"):
    project.write("cases/s/traceeval.toml", f"snapshot = false\n{settings}\n[subjects.c]\n{subject}\n")
    project.write("cases/s/subject.py", SUBJECT)
    project.write("cases/s/subject.sh", SHELL)
    project.write("cases/s/c.json", [{"id": name, "input": name} for name in names])


def named(run, key):
    causes = " ".join(re.findall(r"It depends on (.*)", run.finding(key, "nondeterminism")["message"]))
    return {name for name, words in WORDS.items() if words in causes}


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("sort", SORTS)
def test_each_thing_that_the_answer_depends_on_is_named_and_no_other(project, sort):
    subject, names = SORTS[sort]
    suite(project, subject, names)
    run = project.run()
    unstable = {f"c/{name}": set(name.split("+")) for name in names if name != "stable"}
    assert run.failing == {key: ["nondeterminism"] for key in unstable}
    assert {key: named(run, key) for key in unstable} == unstable
    assert {case["calls"] for case in run.cases.values()} == {10}


def test_a_count_that_a_command_keeps_outside_the_suites_folder_is_leftover_state(project):
    suite(project, SORTS["command"][0], ["outside"], "repeat = 2")
    assert named(project.run(), "c/outside") == {"state"}


@pytest.mark.parametrize("zone_files", [True, False])
def test_one_of_the_time_zones_moves_any_moment_to_another_date(monkeypatch, zone_files):
    if not zone_files:
        monkeypatch.setenv("TZDIR", "/nonexistent")
    unmoved = {day + quarter * 900 for day in (0, 86_400 * 20_000) for quarter in range(96)}
    with monkeypatch.context() as zoned:
        for setting in (0, 1):
            zoned.setenv("TZ", VARIATIONS["timezone"].env(setting)["TZ"])
            time.tzset()
            unmoved = {at for at in unmoved if time.localtime(at)[:3] == time.gmtime(at)[:3]}
    time.tzset()
    assert not unmoved


def test_each_remedy_leads_to_green(project):
    names = ["timezone", "locale", "columns", "home"]
    suite(project, SORTS["command"][0], names, "vary = true\nrepeat = 3")
    run = project.run()
    assert 'depends on the time zone: set `env = { TZ = "UTC" }`, or fix the subject' in run.out
    pins = ", ".join(sorted(set(re.findall(r"`env = \{ (.*?) \}`", run.out))))
    suite(project, SORTS["command"][0], names, f"vary = true\nenv = {{ {pins} }}")
    assert project.run().ret == 0


@pytest.mark.parametrize(("settings", "failing"), [("", []), ('vary = ["umask"]', ["c/umask"])])
def test_only_what_is_asked_for_varies(project, settings, failing):
    suite(project, SORTS["command"][0], VARIATIONS, f"repeat = 3\n{settings}")
    assert list(project.run().failing) == failing


def test_what_cannot_be_varied_is_reported_as_unchecked(project, monkeypatch):
    monkeypatch.setattr(surroundings, "_other_locales", list)
    suite(project, SORTS["command"][0], ["stable"], "vary = true\nrepeat = 2")
    assert "locale not checked" in project.run().cases["c/stable"]["unchecked"]
    assert "`vary` went unchecked" in project.run("--traceeval-repeat=1").cases["c/stable"]["unchecked"]


def test_an_installed_locale_of_another_language_is_used(monkeypatch):
    monkeypatch.setattr(surroundings, "_other_locales", lambda: ["de_DE.UTF-8"])
    locales = [Surroundings(2, frozenset({"locale"}), setting).env({})["LC_ALL"] for setting in (0, 1)]
    assert (locales, surroundings.cannot_vary(frozenset({"locale"}))) == (["de_DE.UTF-8", "C"], "")


def causes_of(model):
    def call(one):
        return [Answer("output", model(one)) for _ in range(2)]

    processes = [Surroundings(1), *(Surroundings(n, frozenset(VARIATIONS), n % 2) for n in range(2, 6))]
    seen = [(one, call(one)) for one in processes]
    stable = len({str(answer.output) for _, answers in seen for answer in answers}) == 1
    return None if stable else find_causes(seen, call)


def test_a_tossed_coin_is_never_blamed_on_the_surroundings(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    toss = random.Random(1).random
    for model in (lambda _: toss() < 0.5, lambda _: {str(toss()): 1}, lambda _: [0] * int(toss() * 9)):
        assert {str(causes_of(model)) for _ in range(100)} <= {"None", "['chance']"}


@pytest.mark.parametrize("tick", range(2, 11))
def test_a_slow_clock_that_ticks_during_the_experiments_is_a_clock(tick):
    calls = iter(range(1000))
    assert causes_of(lambda _: next(calls) // (2 * tick - 1)) in (["chance"], None)


@pytest.mark.parametrize(
    ("model", "causes"),
    [
        (lambda call, ticks, toss: {"invoice": f"INV-{call + 97:04}"}, ["counter"]),
        (lambda call, ticks, toss: "a line\n" * call, ["counter"]),
        (lambda call, ticks, toss: [call * 2.5, toss], ["counter", "chance"]),
        (lambda call, ticks, toss: ticks, ["chance"]),
        (lambda call, ticks, toss: [int(digit) for digit in str(toss)[2:12]], ["chance"]),
        (lambda call, ticks, toss: [0] * int(toss * 9), ["chance"]),
    ],
)
def test_only_what_moves_with_calls_and_not_with_a_pause_is_a_counter(model, causes):
    """`ticks` is a process's id, or a clock that happens to tick once a call."""
    calls, ticks, toss = itertools.count(), itertools.count(), random.Random(1).random

    def call():
        return Answer("output", model(next(calls), next(ticks), toss()))

    assert counter_or_chance(call, lambda: next(ticks)) == causes


def test_two_things_that_matter_only_together_are_both_named():
    assert causes_of(lambda one: {"home", "umask"} <= one.changed) == ["home", "umask"]


@pytest.mark.parametrize(("polluter", "victim"), [(0, 499), (137, 402), (402, 137), (498, 499), (499, 0)])
def test_among_500_cases_the_polluter_is_named_within_20_passes(polluter, victim):
    passes = []

    def run(keys):
        passes.append(keys)
        spoilt = str(polluter) in keys[: keys.index(str(victim))] if str(victim) in keys else False
        return {key: Answer("output", spoilt and key == str(victim)) for key in keys}

    keys = list(map(str, range(500)))
    (found,) = find_polluters(run(keys), run(keys[::-1]), run)
    assert (found.polluter, found.victim, found.suffices) == (str(polluter), str(victim), True)
    assert len(passes) - 2 <= 20


def test_cases_that_pollute_only_together_are_not_offered_as_a_pair():
    def run(keys):
        return {
            key: Answer("output", key == "d" and {"a", "c"} <= set(keys[:n])) for n, key in enumerate(keys)
        }

    (found,) = find_polluters(run("abcd"), run("dcba"), run)
    assert (found.polluter, found.suffices) == ("c", False)


def test_no_bystander_is_blamed_for_what_a_later_case_left_in_a_file():
    called = []

    def run(keys):
        return {key: called.append(key) or Answer("output", key == "c" and "d" in called) for key in keys}

    (found,) = find_polluters(run("abcd"), run("dcba"), run)
    assert (found.victim, found.polluter) == ("c", None)


def test_the_printed_command_shows_the_pollution_with_two_cases(project):
    body = "if x == 'it is': f.spoilt = 1\nreturn x == 'e' and hasattr(f, 'spoilt')"
    cases = [{"id": id, "input": id} for id in ("a", "it is", "c", "d", "e")]
    project.suite(body, {"c.json": cases}, "snapshot = false\norder_check = true")
    told = project.run().finding("order-check", "order-dependence")["message"]
    command = shlex.split(re.search(r"c/it is pollutes c/e\. .*alone: (.*)", told)[1])
    again = project.run(*command[1:])
    assert (again.failing, again.cases["order-check"]["calls"]) == ({"order-check": ["order-dependence"]}, 4)
    assert project.run(command[1], "--traceeval-order-of=absent").ret == 1
