"""The syrupy extension through which every stored file is serialised and written.

It is used as a library. Cases never enter syrupy's session, whose clean-up deletes the snapshots of
skipped and deselected tests.
"""

from pathlib import Path
from typing import Any

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.single_file import SingleFileSnapshotExtension

from ..values.canonical import indented


class StoreExtension(SingleFileSnapshotExtension):
    """Writes a document as indented JSON, and any other file as it is."""

    file_extension = "json"

    def serialize(self, data: Any, **_: Any) -> bytes:
        """Return the document's form on disk."""
        return indented(data)

    @classmethod
    def write_snapshot_collection(cls, *, snapshot_collection: SnapshotCollection, **_: Any) -> None:
        """Write the collection's one snapshot to its location."""
        # syrupy's own goes through a private temporary file; ours is staged already, and keeps the umask.
        (snapshot,) = snapshot_collection
        assert isinstance(snapshot.data, bytes)
        with open(snapshot_collection.location, "wb") as file:
            file.write(snapshot.data)

    def write_file(self, path: Path, data: bytes) -> None:
        """Write a file in a folder that exists."""
        collection = SnapshotCollection(location=str(path))
        collection.add(Snapshot(name=path.name, data=data))
        self.write_snapshot_collection(snapshot_collection=collection)
