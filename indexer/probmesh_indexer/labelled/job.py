"""What every kind of model is given to train with."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.labelled.sample import Sample


@dataclass(frozen=True, slots=True)
class Job:
    vocabulary: Vocabulary
    training: Sample
    validation: Sample
    checkpoints: Path  # a folder that outlives an interrupted run
    draft: Path  # an empty folder for the model's files
    tell: Callable[[str], object]


def is_leader() -> bool:
    """Under a launcher, every process trains, and only the first reports and saves."""
    return os.environ.get("RANK", "0") == "0"


def is_launched() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"
