import random

import pytest

from pytest_traceeval.values.text import alignment
from pytest_traceeval.values.text.alignment import align


def applied(old, new, stretches):
    """Rebuilds the new sequence, taking from it only what the stretches name."""
    built, reached = [], 0
    for old_start, old_end, new_start, new_end in stretches:
        assert reached <= old_start <= old_end <= len(old)
        built += old[reached:old_start]
        assert len(built) == new_start <= new_end
        built += new[new_start:new_end]
        reached = old_end
    return [*built, *old[reached:]]


def size(stretches):
    return sum(max(b - a, d - c) for a, b, c, d in stretches)


def edited(rng):
    letters = [chr(65 + n) for n in range(rng.choice([1, 2, 20, 2000]))]
    old = rng.choices(letters, k=rng.randrange(200)) * rng.choice([1, 1, 3])
    new = list(old)
    for _ in range(rng.randrange(30)):
        at, source, longest = rng.randint(0, len(new)), rng.randint(0, len(old)), rng.choice([2, 2, 40])
        added = rng.randrange(longest)
        put = rng.choice([rng.choices(letters, k=added), old[source : source + added]])
        new[at : at + rng.randrange(longest)] = put
    return old, new


@pytest.mark.parametrize("rounds", [300, pytest.param(20_000, marks=pytest.mark.slow)])
def test_applying_an_alignment_gives_the_new_sequence_however_it_was_cut(monkeypatch, rounds):
    for name, small in {"_FEW_CHANGES": 3, "_ANCHOR_STEP": 5, "_UNANCHORED_PIECE": 16}.items():
        monkeypatch.setattr(alignment, name, small)
    for seed in range(rounds):
        old, new = edited(random.Random(seed))
        for sides in ((old, new), ("".join(old), "".join(new))):
            stretches = align(*sides, gap=seed % 3)
            assert applied(*sides, stretches) == new, seed
            assert bool(stretches) == (old != new), seed


@pytest.mark.parametrize("distinct", [30_000, 70, 1])
def test_every_tenth_line_changed_is_just_those_lines(distinct):
    old = [f"line {n % distinct}" for n in range(30_000)]
    new = [line if n % 10 else "changed" for n, line in enumerate(old)]
    assert align(old, new) == [(n, n + 1, n, n + 1) for n in range(0, 30_000, 10)]


@pytest.mark.parametrize("join", [list, "".join])
def test_a_large_insertion_among_many_changes_does_not_misalign_the_rest(join):
    old = random.Random(0).choices("abcdefghijklmnop", k=60_000)
    new = [letter if n % 20 else "X" for n, letter in enumerate(old)]
    new[100:100] = "Y" * 20_000
    stretches = align(join(old), join(new))
    assert applied(old, new, stretches) == new
    assert size(stretches) <= 20_000 + 3000


def test_one_moved_line_does_not_misalign_a_repetitive_text():
    old = ["moved", *["same"] * 30_000]
    new = [*("same" if n % 10 else "changed" for n in range(30_000)), "moved"]
    assert size(align(old, new)) <= 3002
