"""What the controller needs to know about collection. Under xdist, the workers send it."""

import json
from dataclasses import dataclass, field

import pytest


@dataclass
class Collected:
    """What a process that collects and runs items knows of the suites, beyond each item's report."""

    whole: dict[str, bool] = field(default_factory=dict)
    """Each suite of the session by the path of its settings, and whether its whole folder was asked for."""
    selected: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each suite's name, the key of each selected item by its node id."""
    deselected: dict[str, list[str]] = field(default_factory=dict)
    """For each suite's name, the keys that the user's own flags left out. For the fixture's, node ids."""
    dropped: dict[str, list[str]] = field(default_factory=dict)
    """Likewise, those that were collected and then left out by anything else."""
    last_failed: bool = False
    """Whether --lf chose the items."""
    refusal: str = ""
    """Why nothing may run."""
    recovered: list[str] = field(default_factory=list)
    """What became of each write that had been interrupted."""
    faults: dict[str, str] = field(default_factory=dict)
    """For each suite's name, a result that holds what its subject did wrong between cases."""
    autouse: list[str] = field(default_factory=list)
    """The project's autouse fixtures that did not run for a case that failed."""
    sharded: str = ""
    """A hash of the keys of all shards together."""
    asked: list[str] = field(default_factory=list)
    """The files and folders that were asked for as a whole. With `testpaths`, "." is among them."""
    read_in_full: list[str] = field(default_factory=list)
    """The test files of which every test was collected. From here on, the fields are about ordinary tests."""
    tests: list[str] = field(default_factory=list)
    """The node id of each collected test, and of each module or folder that was skipped whole."""
    takers: dict[str, bool] = field(default_factory=dict)
    """Each collected test that may make checks, and whether it takes the fixture or only `snapshot`."""
    syrupy_flags: dict[str, object] = field(default_factory=dict)
    checking: list[str] | None = None
    """The selected tests that may make checks. None if the session does not include their suite."""

    def usage_error(self) -> pytest.UsageError:
        """Return the refusal as the error that pytest shows."""
        from ..values.text.one_line import printable

        # pytest prints no summary after a usage error.
        return pytest.UsageError(printable(" ".join([*self.recovered, self.refusal])))

    def merge(self, text: str) -> None:
        """Merge in what a worker sent. All workers collect the same items, but each has its own subjects."""
        other = Collected(**json.loads(text))
        other.recovered = sorted({*self.recovered, *other.recovered})
        other.faults |= self.faults
        other.autouse += self.autouse
        other.checking = other.checking if other.checking is not None else self.checking
        vars(self).update(vars(other))
