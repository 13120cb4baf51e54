"""Writing one file so that another process never sees half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path, *, scratch: Path | None = None, keep_existing: bool = False) -> Iterator[Path]:
    """Give a temporary path to write to, and rename it to `path` if the block ends without an error.

    It lies beside `path`, or under `scratch`, which must be on the same disk.
    """
    with TemporaryDirectory(prefix=".", dir=scratch or path.parent) as folder:
        yield (ready := Path(folder, "ready"))
        if not (keep_existing and os.path.lexists(path)):
            os.replace(ready, path)
