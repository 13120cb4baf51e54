"""The cases that a kind's `read_cases` gives at the base. It may read any file, so it gets a checkout."""

import sys
from contextlib import closing
from dataclasses import replace

from ...errors import TraceevalError
from ...runs.git.base import Base
from ...suites.case import Case
from ...suites.project import Project
from ...suites.reading.catalog import Catalog
from ...suites.settings.loading import read_suite
from ...suites.suite import Suite
from ...versions.checkout import Checkout


def read_at(base: Base, today: Suite, *, lending: bool) -> list[Case]:
    """Return the base's cases. Raises TraceevalError if they cannot be read.

    `lending` gives the checkout the ignored files that lie with the suite, such as generated cases.
    """
    with closing(Checkout(base.tree)) as checkout:
        ours, moved = today.project, checkout.moved
        if lending:
            folders = filter(checkout.owns, {today.folder.resolve(), today.root.resolve()})
            checkout.lend(one.relative_to(base.tree.top).as_posix() for one in folders)
        project = Project(moved(ours.rootdir), moved(base.store.parent), tuple(map(moved, ours.pythonpath)))
        try:
            cases = list(Catalog(read_suite(moved(base.settings_path), project)))
        finally:
            # Nothing of today's may go on to import the base's code.
            for name, module in list(sys.modules.items()):
                places = (getattr(module, "__dict__", {}).get(one) for one in ("__file__", "__path__"))
                if str(checkout.top) in "".join(map(str, places)):
                    del sys.modules[name]
    if cases and cases[-1].problem and cases[-1].key == base.settings_path.name:
        raise TraceevalError(cases[-1].problem.message)
    return [replace(case, file=today.path) for case in cases if not case.problem]
