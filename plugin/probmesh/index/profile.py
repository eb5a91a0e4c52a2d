"""What an index says about itself, in its mapping's `_meta`."""

import os
from dataclasses import asdict, dataclass
from typing import Any

from probmesh.errors import EngineError
from probmesh.index import fields

FORMAT_VERSION = 1
_META_KEY = "probmesh"


def default_index() -> str:
    return os.environ.get("PROBMESH_INDEX") or "probmesh"


@dataclass(frozen=True, slots=True)
class Misses:
    """How many true terms get no probability, for each unit of faint probability that others get.

    The defaults are for probabilities of unknown quality, and are at least about twice the shipped
    model's. A weak model misses more pairs than they allow for.
    """

    headings: float = 2.5
    aspects: float = 4.0  # pairs and major topics


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """The defaults describe the standard index, with the packaged vocabulary."""

    identity: str = ""  # random, and kept through rebuilds
    odds_field: str = fields.ODDS
    binary_field: str = fields.BINARY
    vocabulary: str = ""
    vocabulary_index: str = ""
    mesh_year: int | None = None
    models: tuple[tuple[str, Misses], ...] = ()  # by label, those whose predictions the index has taken

    def to_meta(self) -> dict[str, Any]:
        return {
            _META_KEY: {
                "format_version": FORMAT_VERSION,
                "identity": self.identity,
                "fields": {"odds": self.odds_field, "binary": self.binary_field},
                "vocabulary": {
                    "fingerprint": self.vocabulary,
                    "index": self.vocabulary_index,
                    "year": self.mesh_year,
                },
                "models": [label for label, _ in self.models],
                "misses": {label: asdict(misses) for label, misses in self.models},
            }
        }

    @classmethod
    def from_meta(cls, meta: dict[str, Any], index: str) -> "Profile":
        stored = meta.get(_META_KEY)
        if not stored:
            raise EngineError(f"the index {index} was not made by mesh-ingest; name another with --index")
        if stored["format_version"] > FORMAT_VERSION:
            raise EngineError(f"the index {index} was made by a later release: upgrade probmesh")
        return cls(
            identity=stored.get("identity", ""),
            odds_field=stored["fields"]["odds"],
            binary_field=stored["fields"]["binary"],
            vocabulary=stored["vocabulary"]["fingerprint"],
            vocabulary_index=stored["vocabulary"]["index"],
            mesh_year=stored["vocabulary"]["year"],
            models=tuple(
                (label, Misses(**stored.get("misses", {}).get(label, {}))) for label in stored["models"]
            ),
        )
