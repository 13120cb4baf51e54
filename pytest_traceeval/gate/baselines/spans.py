"""An approved run kept inside the case files, in the spans that the `expected` group of `pattern` matches."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from ...findings import Finding, Rejected
from ...runs.git.base import Base
from ...runs.golden import BESIDE_STDOUT
from ...runs.run import Batch, ProjectRun
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.reading.catalog import Catalog
from ...suites.reading.cutting import cut, spliced
from ...suites.reading.file_trees import DISK, Commit
from ...values.canonical import Json, same
from ...values.reading import decode
from ...values.text.one_line import brief
from .golden import with_files_at


def span_run(catalog: Catalog, base: Base | None) -> "SpanRun | None":
    """Return the suite's spans as they are now, or as they were at a git base under its own settings."""
    suite = with_files_at(catalog.suite, base) if base else catalog.suite
    if not suite.pattern:
        return None
    if base is None:
        return SpanRun(catalog, "")
    catalog = Catalog(suite, source := Commit(base.tree))
    source.fetch(catalog.listing.keys)
    return SpanRun(catalog, f"{base.name}:")


def lost_cases(today: Catalog, pattern: str, between: str | None) -> Iterator[Finding]:
    """Report the cases that this `pattern` and `between` find in today's files, and today's settings miss."""

    def content(case: Case) -> tuple[Path, str, str | None]:
        return case.file, case.input_hash, case.span.text if case.span else None

    kept = set(map(content, today))
    for case in Catalog(replace(today.suite, pattern=pattern, between=between)):
        if case.problem and case.key not in today.by_key:
            yield case.problem
        elif not case.problem and content(case) not in kept:
            place = f"{today.suite.project.show(case.file)}:{case.line}"
            yield Finding("invalid-case", f"{place}: this case is no longer read, or not all of it")


class SpanRun(ProjectRun):
    """Holds the output of each case whose match has an `expected` group. Deleting the case deletes it too."""

    kept_in = "expected outputs in their own files"

    def __init__(self, catalog: Catalog, commit: str) -> None:
        """`commit` is what messages put before a path."""
        self._catalog, self._suite, self._commit = catalog, catalog.suite, commit
        self.folder, self.shown = (
            self._suite.root.resolve(),
            commit + self._suite.project.show(self._suite.root),
        )
        self._beside_stdout = BESIDE_STDOUT.get(self._suite.io)

    def refresh(self) -> None:
        """Cut the files again when they are next asked for."""
        self._catalog = Catalog(self._suite)

    def project_file(self, key: str) -> Path | None:
        """Return the case's own file, if it has a span."""
        case = self._catalog.by_key.get(key)
        return case.file if case and case.span else None

    def shown_file(self, key: str) -> str:
        """Return the case's file and line."""
        case = self._catalog.by_key[key]
        return f"{self._commit}{self._suite.project.show(case.file)}:{case.line}"

    def get(self, key: str) -> Stored:
        """Return the span's text, which for a command is its stdout."""
        case = self._catalog.by_key[key]
        assert case.span
        output = self._beside_stdout | {"stdout": case.span.text} if self._beside_stdout else case.span.text
        return Stored(key, case.input_hash, output)

    def others(self, keys: Collection[str]) -> Iterator[Stored]:
        """Yield the spans of the other cases."""
        return (self.get(case.key) for case in self._catalog if case.span and case.key not in keys)

    def as_held(self, stored: Stored) -> Stored:
        """Hash a command's output with all its parts, as `get` reads it, even if `ignore` removed some."""
        text = self._text(stored)
        if text is None or not self._beside_stdout:
            return stored
        return replace(stored, hashed_as=Stored("", "", self._beside_stdout | {"stdout": text}).output_hash)

    def refusal(self, stored: Stored) -> Finding | None:
        """Refuse what is not text. Only `prepare` asks whether text breaks the file, since that is slow."""
        if self._text(stored) is not None:
            return None
        content = f"the stdout of a command that gives {brief(self._beside_stdout)} besides"
        message = (
            f"The output cannot be kept in {self.shown_file(stored.key)}, "
            f"which holds only {content if self._beside_stdout else 'text'}."
        )
        return Finding("invalid-output", message, remedy="Fix the subject, or `ignore` the other parts.")

    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        """Return each file with its new spans. Raises Rejected unless it then reads as it should."""
        by_file: dict[Path, dict[str, str]] = defaultdict(dict)
        for stored in outputs:
            text = self._text(stored)
            assert text is not None
            by_file[self._catalog.by_key[stored.key].file][stored.key] = text
        return Batch({path.resolve(): self._rewritten(path, texts) for path, texts in by_file.items()}, set())

    def _rewritten(self, path: Path, texts: Mapping[str, str]) -> bytes:
        suite, cases = self._suite, self._catalog.in_file(path)
        assert suite.pattern
        shown = suite.project.show(path)
        if problem := next((case.problem for case in cases if case.problem), None):
            raise _refused(f"{shown} may have been cut in the wrong places. First correct {problem.message}")
        if path.is_symlink() or not path.resolve().is_relative_to(self.folder):
            raise _refused(f"{shown} is reached by a link. Point `root` and `files` at the file itself.")
        changes = [(case.span, texts[case.key]) for case in cases if case.span and case.key in texts]
        try:
            data = spliced(DISK.require(path, suite.limits.file_bytes), changes)
        except UnicodeEncodeError:
            raise _refused(f"a new output is not valid Unicode, so {shown} cannot hold it.") from None
        last = min(texts)
        for case, piece in zip_longest(cases, cut(decode(data), suite.pattern, suite.between)):
            last = case.key if case and case.key in texts else last
            wanted = case and [case.input, case.span and texts.get(case.key, case.span.text)]
            if not piece or piece.cause or [piece.input, piece.span and piece.span.text] != wanted:
                read = piece and (piece.cause or brief([piece.input, piece.span and piece.span.text], 200))
                raise _refused(
                    f"the output of {last} would break {self.shown_file(last)}. In place of "
                    f"{brief(wanted, 200) if case else 'its end'}, `pattern` would find {read or 'nothing'}."
                )
        return data

    def _text(self, stored: Stored) -> str | None:
        """Return what the output's span would hold, or None if a span cannot hold all of it."""
        output: Json = stored.output
        if (usual := self._beside_stdout) and isinstance(output, dict):
            rest = {name: part for name, part in output.items() if name != "stdout"}
            output = output.get("stdout") if same(usual | rest, usual) else None
        return output if isinstance(output, str) and not stored.failure else None


def _refused(message: str) -> Rejected:
    return Rejected(Finding("invalid-output", message))
