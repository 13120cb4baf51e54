"""Causes by line: on generated programs, whose truth is known from how they were made, and end to end."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.versions.changes.hunks import Diff, joined
from pytest_traceeval.why.search import Effect, HunkSearch, by_line, lines_of
from pytest_traceeval.why.since import starting_point
from tests.versions.repository import edit, numbers, script
from tests.why.asking import why

CASES = range(10)


def diff_of(folder, old, new):
    for side, text in (("old", old), ("new", new)):
        (folder / side).mkdir(exist_ok=True)
        (folder / side / "m.py").write_text(text)
    return Diff(folder / "old", folder / "new", ["m.py"])


def planted(seed):
    """Return two programs, and for each case that differs the lines of the diff that were planted for it.

    Each case has a line of its own. Its neighbours are changed, added to and rewritten to no effect.
    """
    chance, old, new, truth = random.Random(seed), [], [], {}
    for case in CASES:
        line = f"out[{case}] = {case} + 0"
        changed, added = f"out[{case}] = {case} + 7", f"out[{case}] += 50"
        name, renamed = f"part_{case} = 0", f"piece_{case} = 1"
        before, after, blamed = chance.choice(
            [
                ([line], [line], []),
                ([line], [f"{line} + 0"], []),
                ([line], [f"# case {case}", line], []),
                ([line], [changed], [changed]),
                ([line], [line, added], [added]),
                ([line, added], [line], [added]),
                ([line], [changed, added], [changed, added]),
                (
                    [name, f"out[{case}] = part_{case}"],
                    [renamed, f"out[{case}] = piece_{case}"],
                    [renamed, f"out[{case}] = piece_{case}"],
                ),
            ]
        )
        old, new = old + before, new + after
        truth |= {case: set(blamed)} if blamed else {}
    return "\n".join([*old, ""]), "\n".join([*new, ""]), truth


def outputs(source):
    out = {}
    try:
        exec(source, {"out": out})
    except (NameError, KeyError):
        return None
    return out


@pytest.mark.parametrize(
    "seed", [*range(25), *(pytest.param(n, marks=pytest.mark.slow) for n in range(25, 300))]
)
def test_the_planted_lines_are_found(tmp_path, seed):
    old, new, truth = planted(seed)
    diff, wanted = diff_of(tmp_path, old, new), outputs(old)

    def trial(undone, cases):
        got = outputs(diff.undone(undone)["m.py"].data)
        return {
            case: Effect.BROKEN
            if got is None
            else Effect.REACHED
            if got.get(case) == wanted[case]
            else Effect.MISSED
            for case in cases
        }

    search = HunkSearch(
        ["m.py"] * len(diff.hunks), lambda at, cases: trial([diff.hunks[i] for i in at], cases)
    )
    hunks = search.causes(list(truth), frozenset(range(len(diff.hunks))))
    found = dict(by_line(diff, {case: lines_of([diff.hunks[i] for i in at]) for case, at in hunks}, trial))
    assert {
        case: {(one.added or one.removed)[0].decode().strip() for one in found[case]} for case in found
    } == truth


def test_a_new_block_does_not_lose_its_head_to_the_block_above(tmp_path):
    old = "out[0] = 0\nif False:\n    pass\n"
    diff = diff_of(tmp_path, old, f"{old}if True:\n    out[0] = 1\n")

    def trial(undone, cases):
        return {0: Effect.MISSED if outputs(diff.undone(undone)["m.py"].data)[0] else Effect.REACHED}

    assert len(dict(by_line(diff, {0: lines_of(diff.hunks)}, trial))[0]) == 2


@settings(max_examples=40, deadline=None)
@given(*[st.text("ab \n", max_size=30)] * 2)
def test_undoing_every_line_gives_the_old_file(tmp_path_factory, old, new):
    diff = diff_of(tmp_path_factory.mktemp("diff"), old, new)
    for undone in (lines_of(diff.hunks), joined(lines_of(diff.hunks))) if old != new else ():
        assert diff.undone(undone)["m.py"].data.decode() == old


def test_a_patch_undoes_only_the_leaking_line_of_every_case_whichever_was_named(project, repo, tmp_path):
    body = "a = 1\nb = 1\nc = 1\nreturn [a, b, c][x]"
    project.suite(body, numbers(0, 1, 2))
    repo.commit()
    edit(project, "cases/s/subject.py", "= 1", "= 2")
    answer = why("s", "n/1", "--scope=n/0", "--patch", tmp_path / "fix.patch")
    assert answer.causes == {"subject.py:2": ["n/0"], "subject.py:3": ["n/1!"], "subject.py:4": ["n/2!"]}
    repo.git("apply", tmp_path / "fix.patch")
    assert "a = 2\n    b = 1\n    c = 1" in (project.path / "cases/s/subject.py").read_text()


@pytest.mark.slow
def test_a_patch_takes_the_rest_of_a_hunk_where_another_case_needs_it(project, repo, tmp_path):
    body = "a = 1\nif x == 1: return a\nif x == 2: return a * 0\n#\nreturn 5"
    project.suite(body, numbers(1, 2, 3))
    repo.commit()
    project.subject(body.replace("a = 1", "b = 2").replace("return a", "return b").replace("5", "6"))
    assert why("--scope=n/3", "--patch", tmp_path / "fix.patch").ret == 0
    repo.git("apply", tmp_path / "fix.patch")
    assert "return a * 0\n    #\n    return 6" in (project.path / "cases/s/subject.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("sources", ["main.src price.h", "main.src"])
def test_trials_build_only_what_changed_unless_the_build_overlooks_a_file(project, repo, tmp_path, sources):
    log = tmp_path / "log"
    rules = f"run: main.o rest.o\n\tcat $^ > $@\nmain.o: {sources}\n\tcat price.h main.src > $@\n"
    files = {
        "Makefile": f"{rules}rest.o: rest.src\n\techo >> {log}; cp $< $@\n",
        "rest.src": "",
        "price.h": "p=1\n",
    }
    for name, text in (files | {"n.json": numbers(1)["n.json"]}).items():
        project.write(f"cases/s/{name}", text)
    script(project, "cases/s/main.src", "a=1\n#\nb=1\n#\necho $p")
    project.write(
        "cases/s/traceeval.toml", 'repeat = 1\nsubjects.a = { command = ["sh", "run"], build = ["make"] }'
    )
    repo.commit()
    for name in sources.split() if "price.h" in sources else ["price.h"]:
        edit(project, f"cases/s/{name}", "=1", "=2")
    assert why().causes == {"price.h:1": ["n/1"]}
    assert (len(log.read_text()) <= 3) == ("price.h" in sources)


def test_the_diff_starts_where_the_branch_began_and_on_the_default_branch_at_head(project, repo):
    def commit(text):
        project.write("file", text)
        repo.commit()
        return repo.git("rev-parse", "HEAD").strip()

    repo.git("update-ref", "refs/remotes/origin/main", commit("pushed"))
    began = commit("not pushed")
    assert starting_point(project.path, None)[0] == "HEAD"
    repo.git("checkout", "-qb", "work")
    commit("on the branch")
    project.write("file", "uncommitted")
    assert starting_point(project.path, None)[1].commit == began
    repo.git("update-ref", "refs/remotes/origin/main", began)
    repo.git("branch", "-f", "main", f"{began}~1")
    assert starting_point(project.path, None)[1].commit == began
