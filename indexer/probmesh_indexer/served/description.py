"""What a served model says of itself with every answer."""

from dataclasses import dataclass

from probmesh.index.profile import Misses


@dataclass(frozen=True, slots=True)
class Description:
    label: str
    misses: Misses
    vocabulary: str  # its fingerprint
    vocabulary_label: str
