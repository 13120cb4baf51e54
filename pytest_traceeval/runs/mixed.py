"""An approved run that lies partly in the project's own files, and partly in our store."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..findings import UNUSED, Finding
from .run import Batch, ProjectRun, Run
from .stored import Stored


class MixedRun(Run):
    """Sends each key to `project` if that has a file for it, and otherwise to `rest`."""

    def __init__(self, project: ProjectRun, rest: Run) -> None:
        self.name, self.shown, self.keeps_inputs = rest.name, project.shown, project.keeps_inputs
        self._project, self._rest, self.single_files_in = project, rest, project.single_files_in

    def get(self, key: str) -> Stored | None:
        return self._of(key).get(key)

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        yield from self._project.others(keys)
        replaced = []
        for one in self._rest.others({key for key in keys if not self.project_file(key)}):
            if isinstance(one, Stored) and self.project_file(one.key):
                replaced += [self._rest.shown_file(one.key)] if self.get(one.key) else []
            else:
                yield one
        if replaced:
            message = f"These stored outputs are not used, since their cases have {self._project.kept_in}:"
            yield Finding(UNUSED, message, tuple(replaced), "Delete them.")

    def shown_file(self, key: str) -> str:
        return self._of(key).shown_file(key)

    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        theirs = [_unparsed(one) for one in outputs if self.project_file(one.key)]
        ours = [one for one in outputs if not self.project_file(one.key)]
        project = self._project.prepare(theirs, list(filter(self.project_file, removed)))
        # The store may still hold an output from before its case had a file in the project.
        rest = self._rest.prepare(ours, [*removed, *(one.key for one in theirs)])
        return Batch(project.writes | rest.writes, project.removals | rest.removals)

    def refresh(self) -> None:
        self._project.refresh()

    def count_others(self, keys: Collection[str]) -> int:
        return self._project.count_others(keys) + self._rest.count_others(keys)

    def project_file(self, key: str) -> Path | None:
        return self._project.project_file(key)

    def missing_file(self, key: str) -> Path | None:
        return self._of(key).missing_file(key)

    def as_held(self, stored: Stored) -> Stored:
        if stored.unparsed is not None:
            held = self._project.as_held(_unparsed(stored))
            return replace(stored, hashed_as=held.output_hash, form=held.form)
        return self._of(stored.key).as_held(stored)

    def refusal(self, stored: Stored) -> Finding | None:
        if stored.flaw:
            message = f"The output cannot be kept in {self.shown_file(stored.key)}: {stored.flaw}."
            remedy = "Make the subject leave that value out, or keep the suite's outputs in the store."
            return Finding("invalid-output", message, remedy=remedy)
        return self._of(stored.key).refusal(_unparsed(stored))

    def is_judged_alone(self, key: str) -> bool:
        return self._of(key).is_judged_alone(key)

    def spare(self, unused: Sequence[Stored]) -> tuple[Collection[str], list[Finding]]:
        return self._project.spare([one for one in unused if self.project_file(one.key)])

    def _of(self, key: str) -> Run:
        return self._project if self.project_file(key) else self._rest


def _unparsed(stored: Stored) -> Stored:
    """Return the output as it was before `parse`, which is what the project's files hold."""
    return stored if stored.unparsed is None else replace(stored, output=stored.unparsed, unparsed=None)
