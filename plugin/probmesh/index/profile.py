"""What an index says about itself, in its mapping's `_meta`."""

import os
from dataclasses import asdict, dataclass
from typing import Any

from probmesh.errors import EngineError
from probmesh.index import fields

FORMAT_VERSION = 1
META_KEY = "probmesh"


def default_index() -> str:
    return os.environ.get("PROBMESH_INDEX") or "probmesh"


@dataclass(frozen=True, slots=True)
class Misses:
    """How many true terms get no probability, for each unit of faint probability that others get.

    The defaults are for probabilities of unknown quality. They are some three times the shipped model's,
    and above those of the weakest model that has been measured.
    """

    headings: float = 2.5
    aspects: float = 5.0  # pairs and major topics


@dataclass(frozen=True, slots=True)
class OwnField:
    """A field of the user's own documents. `role` is the standard field that it stands for."""

    role: str
    name: str
    searched: str = ""  # itself or a subfield, whichever holds each word whole
    obstacle: str = ""  # why none does


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """The defaults describe the standard index, with the packaged vocabulary."""

    identity: str = ""  # random, and kept through rebuilds
    odds_field: str = fields.ODDS
    binary_field: str = fields.BINARY
    own_fields: tuple[OwnField, ...] = ()  # only for a user's own index, which was enriched in place
    vocabulary: str = ""
    vocabulary_index: str = ""
    mesh_year: int | None = None
    models: tuple[tuple[str, Misses], ...] = ()  # by label, those whose predictions the index has taken

    @property
    def is_enriched(self) -> bool:
        return bool(self.own_fields)

    @property
    def answers_index(self) -> str:
        return self.vocabulary_index.removesuffix("vocabulary") + "answers"

    def field(self, name: str) -> str:
        """Where one of probmesh's fields is. An enriched index has them all in one object."""
        return f"{fields.ENRICHMENT}.{name}" if self.is_enriched else str(name)

    def part_of(self, source: dict[str, Any]) -> dict[str, Any]:
        """The part of a document that has probmesh's fields."""
        return (source.get(fields.ENRICHMENT) or {}) if self.is_enriched else source

    def to_meta(self) -> dict[str, Any]:
        own = {"own": list(map(asdict, self.own_fields))} if self.is_enriched else {}
        return {
            META_KEY: {
                "format_version": FORMAT_VERSION,
                "identity": self.identity,
                "fields": {"odds": self.odds_field, "binary": self.binary_field, **own},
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
        stored = meta.get(META_KEY)
        if not stored:
            raise EngineError(
                f"the index {index} was not made by mesh-ingest; name another with --index, "
                "or add MeSH to this one with mesh-ingest --enrich"
            )
        if stored["format_version"] > FORMAT_VERSION:
            raise EngineError(f"the index {index} was made by a later release: upgrade probmesh")
        return cls(
            identity=stored["identity"],
            odds_field=stored["fields"]["odds"],
            binary_field=stored["fields"]["binary"],
            own_fields=tuple(OwnField(**own) for own in stored["fields"].get("own", ())),
            vocabulary=stored["vocabulary"]["fingerprint"],
            vocabulary_index=stored["vocabulary"]["index"],
            mesh_year=stored["vocabulary"]["year"],
            models=tuple((label, Misses(**stored["misses"][label])) for label in stored["models"]),
        )
