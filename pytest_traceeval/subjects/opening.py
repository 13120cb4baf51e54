"""From a subject's settings to something that can be called."""

import os

from ..errors import TraceevalError
from .answer import Subject
from .build import Built
from .command import Command
from .local import Local
from .pool import Pool
from .recorded import Recorded
from .spec import Launch


def open_subject(
    launch: Launch, *, in_process: bool = False, timed: bool = True, session: str | None = None
) -> Subject:
    """Nothing starts until the first call. Processes that give one `session` build once among them."""
    subject = _of_its_sort(launch, in_process, timed)
    return Built(subject, launch, session) if launch.spec.build else subject


def _of_its_sort(launch: Launch, in_process: bool, timed: bool) -> Subject:
    if launch.spec.outputs:
        return Recorded(launch)
    if os.name != "posix":
        raise TraceevalError("Calling a subject needs Linux or macOS. On Windows, run pytest under WSL.")
    if launch.spec.command:
        return Command(launch)
    return Local(launch, timed=timed) if launch.spec.python and in_process else Pool(launch)
