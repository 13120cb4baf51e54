"""All that is read for one instance. The checks, and a picture, need nothing else."""

from dataclasses import dataclass

from ..findings import Finding
from .contract import Contract, Instance, Solution
from .dataset.files import Image
from .prompts import Bundle


@dataclass(frozen=True)
class Observation:
    """One instance, with its images and its contract's solution."""

    instance: Instance
    """The stored boxes are its row's `annotation_gt`."""
    record_hash: str
    images: tuple[Image, ...]
    """One for each of the row's `images`. Annotations are in the pixels of the first."""
    contract: Contract | None = None
    solution: Solution | None = None
    """The recomputed answer and boxes, where the task has a contract and the scene has one answer."""
    refusal: Finding | None = None
    """Why the contract found no solution."""
    bundle: Bundle | None = None
    """The contract's prompt bundle, where the suite sets `prompts`."""
