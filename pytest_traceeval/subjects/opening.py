"""Making a `Subject` of the right sort from its settings."""

from .answer import Subject
from .long_lived.pool import Pool
from .spec import Launch


def open_subject(
    launch: Launch, *, in_process: bool = False, timed: bool = True, session: str | None = None
) -> Subject:
    """Return the subject, which starts at its first call. xdist workers with one `session` share a build."""
    subject = _without_build(launch, in_process, timed)
    if (launch.gets_paths or launch.named_files) and not launch.spec.outputs:
        from .kept_files import Guarded

        subject = Guarded(subject, launch)
    if not launch.spec.build:
        return subject
    from .build import Built

    return Built(subject, launch, session)


def _without_build(launch: Launch, in_process: bool, timed: bool) -> Subject:
    # Each sort is imported only when it is needed, so that a session starts sooner.
    if launch.spec.outputs:
        from .recorded import Recorded

        return Recorded(launch)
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
