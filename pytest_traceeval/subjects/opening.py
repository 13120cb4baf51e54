"""From a subject's settings to something that can be called."""

from ..errors import TraceevalError
from .answer import Subject
from .long_lived.pool import Pool
from .process.system import CAN_START
from .spec import Launch


def open_subject(
    launch: Launch, *, in_process: bool = False, timed: bool = True, session: str | None = None
) -> Subject:
    """Nothing starts until the first call. Processes that give one `session` build once among them."""
    subject = _of_its_sort(launch, in_process, timed)
    if not launch.spec.build:
        return subject
    from .build import Built

    return Built(subject, launch, session)


def _of_its_sort(launch: Launch, in_process: bool, timed: bool) -> Subject:
    # Each sort is imported when it is needed, which shows in the time that one case takes.
    if launch.spec.outputs:
        from .recorded import Recorded

        return Recorded(launch)
    if not CAN_START:
        raise TraceevalError("Calling a subject needs Linux or macOS. On Windows, run pytest under WSL.")
    if launch.spec.io == "cli":
        from .commands.cli import Cli

        return Cli(launch)
    if launch.spec.command:
        from .commands.command import Command

        return Command(launch)
    if launch.spec.runs_in_process(asked=in_process, debugging=not timed):
        from .python.local import Local

        return Local(launch, timed=timed)
    return Pool(launch)
