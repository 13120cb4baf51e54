"""Finding the skips and xfails that the base makes too.

The base runs twice. A checkout has all of its files, but a test may skip there only because it lies
elsewhere. The working tree is the right place, but there no program may run and no file change, so programs
give the answers that they gave in today's session.
"""

from collections.abc import Mapping
from contextlib import closing

from ...errors import TraceevalError
from ...runs.git.base import Base
from ...versions.checkout import Checkout
from ...versions.sessions.running import Recording
from ..options import TodaysSession
from ..state import OpenSuite
from .base_session import BaseSession


def excused_alike(
    base: Base, opened: OpenSuite, reached: Mapping[str, bool], todays: TodaysSession
) -> set[str]:
    """Return the keys whose tests the base skips or xfails too, with the same reason in both of its runs.

    `reached` says whether today's test came to each check. Raises TraceevalError if the base cannot run.
    """
    items = {key: opened.versions.item_of(key) for key in reached}
    today = todays.excuses.get(opened.suite.name, {})

    def excuses(done: Recording) -> dict[str, tuple[str, str]]:
        if not done.tags and done.errors:
            raise TraceevalError(next(iter(done.errors.values())))
        unjudged = (key for key in items if reached[key] or key not in done.checks)
        return {key: done.excuses[items[key]] for key in unjudged if items[key] in done.excuses}

    try:
        with closing(Checkout(base.tree)) as checkout:
            session = BaseSession(base, opened, reached, todays, checkout)
            first = session.in_checkout(items.values())
            alike = {
                key: (how, reason.replace(str(checkout.top), str(checkout.working_tree)))
                for key, (how, reason) in excuses(first).items()
                if how in today.get(items[key], ())[:1] and not session.may_lack_package(reason)
            }
            if not alike:
                return set()
            asked = {items[key] for key in alike}
            here = excuses(session.in_place(asked, in_context=bool(asked & first.skip_themselves)))
            return {
                key
                for key, excuse in alike.items()
                if here.get(key) == excuse
                and session.is_beyond_doubt(
                    key,
                    in_context=items[key] in first.skip_themselves,
                    is_reworded=excuse != today[items[key]],
                )
            }
    except OSError as error:
        raise TraceevalError(str(error)) from None
