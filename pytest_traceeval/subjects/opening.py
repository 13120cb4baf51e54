"""From a subject's settings to something that can be called."""

import os

from ..errors import TraceevalError
from .answer import Subject
from .spec import Launch


def open_subject(launch: Launch, *, in_process: bool = False, timed: bool = True) -> Subject:
    """Nothing starts until the first call."""
    if launch.spec.outputs:
        from .recorded import Recorded

        return Recorded(launch)
    if os.name != "posix":
        raise TraceevalError("Calling a subject needs Linux or macOS. On Windows, run pytest under WSL.")
    if launch.spec.command:
        from .command import Command

        return Command(launch)
    if launch.spec.python and in_process:
        from .local import Local

        return Local(launch, timed=timed)
    from .pool import Pool

    return Pool(launch)
