"""An acceptance gate for a change to a deterministic program.

pytest imports this package in every project, and so does each helper process, so a public name is
imported only when it is first used.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import diff as diff
    from .api import measure as measure
    from .calls.subject import replay as replay
    from .errors import TraceevalError as TraceevalError
    from .errors import Unsupported as Unsupported
    from .findings import Finding as Finding
    from .findings import Rejected as Rejected
    from .plugin.fixture.checker import Checker as Checker
    from .suites.case import Case as Case
    from .suites.case import OneOf as OneOf
    from .suites.case import Raises as Raises
    from .suites.case import Xfail as Xfail
    from .suites.picture import Picture as Picture
    from .suites.picture import Shape as Shape
    from .suites.suite import Control as Control
    from .suites.suite import Evidence as Evidence
    from .suites.suite import Kind as Kind
    from .suites.suite import Metric as Metric
    from .suites.suite import Suite as Suite
    from .suites.suite import Variant as Variant
    from .values.diff.differences import Difference as Difference

_HOMES = {
    "Case": "suites.case",
    "Checker": "plugin.fixture.checker",
    "Control": "suites.suite",
    "Difference": "values.diff.differences",
    "Evidence": "suites.suite",
    "Finding": "findings",
    "Kind": "suites.suite",
    "Metric": "suites.suite",
    "OneOf": "suites.case",
    "Picture": "suites.picture",
    "Raises": "suites.case",
    "Rejected": "findings",
    "Shape": "suites.picture",
    "Suite": "suites.suite",
    "TraceevalError": "errors",
    "Unsupported": "errors",
    "Variant": "suites.suite",
    "Xfail": "suites.case",
    "diff": "api",
    "measure": "api",
    "replay": "calls.subject",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
