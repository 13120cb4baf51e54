"""mutmut's mutants of the reference's source, judged in process by both suites, with no snapshot.

`python -m tests.boundary_order.mutants [MODULE...]` prints the survivors and the counts.
"""

import signal
import sys
from collections import Counter
from contextlib import chdir, contextmanager
from difflib import ndiff
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.boundary_order.edited_engines import cases, engine_with, rejections, source_of

MUTATED = ("boundary_order", "ranking", "diagram", "placement", "attachments")
SURVIVED = "survived"
_CPU_SECONDS = 30


def mutants(module):
    """Yields each mutant's name, which is its function and its changed lines, and its source."""
    from libcst import FunctionDef
    from mutmut.mutation.file_mutation import create_mutations

    source = source_of(module)
    # mutmut wants a project around it, if only an empty one.
    with TemporaryDirectory() as folder, chdir(folder):
        Path("src").mkdir()
        tree, mutations, *_ = create_mutations(f"{module}.py", source)
    for mutation in mutations:
        if isinstance(function := mutation.contained_by_top_level_function, FunctionDef):
            changed = function.deep_replace(mutation.original_node, mutation.mutated_node)
            old, new = (
                [line.strip() for line in tree.code_for_node(one).splitlines()] for one in (function, changed)
            )
            diff = [line for line in ndiff(old, new) if line[0] in "+-"]
            lines = [line[2:] for line in diff if line[0] == "+"] or diff
            text = tree.deep_replace(function, changed).code
            yield f"{function.name.value}: {' '.join(lines)}", text


@contextmanager
def _limited():
    def stop(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


class _EngineError(Exception):
    """The mutant raised, which a session reports as `subject-error`. An error of the judge is not caught."""


def outcomes(module, only=None):
    """Yields each mutant's name with "finding", "error" or SURVIVED. The last case to kill is tried first."""
    keys = list(cases())
    for name, source in mutants(module):
        if only is not None and name not in only:
            continue
        engine = engine_with({module: source})

        def layout(graph, engine=engine):
            try:
                return engine(graph)
            except Exception as error:
                raise _EngineError from error

        try:
            with _limited():
                key, _ = next(rejections(layout, keys), (None, None))
        except _EngineError:
            yield name, "error"
            continue
        if key:
            keys.insert(0, keys.pop(keys.index(key)))
        yield name, "finding" if key else SURVIVED


if __name__ == "__main__":
    for mutated in sys.argv[1:] or MUTATED:
        tally = Counter()
        for mutant, outcome in outcomes(mutated):
            tally[outcome] += 1
            if outcome == SURVIVED:
                print(mutant, flush=True)
        print(f"{mutated}.py: {tally.total()} mutants, {dict(tally)}", flush=True)
