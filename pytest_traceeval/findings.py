"""A finding: a named result that fails a case or a suite, or is a note."""

from dataclasses import dataclass, replace

LEAK = "scope-leakage"
APPROVABLE = frozenset({"missing-snapshot", "input-changed", "unapproved-change"})


@dataclass(frozen=True)
class Finding:
    name: str
    message: str
    """One sentence. It ends in a colon where `details` follow."""
    details: tuple[str, ...] = ()
    """One line for each place concerned, most telling first. The terminal shows the first few."""
    remedy: str = ""
    """The command or the edit that comes next."""
    paths: tuple[str, ...] = ()
    """RFC 9535 paths into the output."""
    fails: bool = True

    def as_note(self) -> "Finding":
        return replace(self, fails=False, remedy="")

    @property
    def excusable(self) -> bool:
        """Whether `xfail` may cover it."""
        return self.name not in (
            LEAK,
            "kind-error",
            "case-aborted",
            "build-failed",
        ) and not self.name.startswith("invalid-")


class Rejected(Exception):
    """Raised where a case or an output cannot be judged any further. Its finding is reported."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding
