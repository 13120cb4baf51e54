"""Runs programs as a user would paste them: with their imports, in fresh processes, and several times."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from .package import Package
from .replay.views import CASE_VIEWS
from .replay.workers import THOROUGH, Limits, Output, Worker, outputs_of

FOR_A_CASE = Limits(THOROUGH.seconds, CASE_VIEWS)


def repeated(
    packages: Sequence[Package], home: Path, codes: Sequence[str], limits: Limits, processes: int = 5
) -> list[list[list[Output]]]:
    """Return for each program, on each version, its outputs from several processes and hash seeds."""
    found: list[list[list[Output]]] = [[[] for _ in packages] for _ in codes]
    modules = sorted(set(re.findall(r"(?m)^import (\S+)$", "\n".join(codes))))
    for seed in range(processes if codes else 0):
        # In the first process, each program does its own imports. The others import once, to save time.
        imports, times = (modules, 2) if seed else ((), 1)
        with ExitStack() as stack:
            workers = [
                stack.enter_context(closing(Worker(one, home, imports, hash_seed=seed))) for one in packages
            ]
            for at, outputs in enumerate(outputs_of(workers, [*codes] * times, limits, alone=True)):
                for own, output in zip(found[at % len(codes)], outputs, strict=True):
                    own.append(output)
    return found
