"""The one interface that every MeSH indexer has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from probmesh_indexer.citation import Citation

# Terms under the floor are not worth storing; the ceiling keeps a prediction from ever being certain.
FLOOR = 0.01
CEILING = 0.999


@dataclass(frozen=True, slots=True)
class Text:
    """All that an indexer may see of a citation, which keeps the citation's own headings from it."""

    title: str
    abstract: str = ""
    journal_id: str = ""
    year: int | None = None

    @classmethod
    def of(cls, citation: Citation) -> "Text":
        abstract = citation.abstract or next(iter(citation.other_abstracts), "")
        return cls(citation.title or citation.original_title, abstract, citation.journal_id, citation.year)


class Indexer(Protocol):
    @property
    def label(self) -> str:
        """The kind of model and a digest of its weights, such as `builtin 3fa9c1d2`."""

    def predict(self, texts: Sequence[Text]) -> list[dict[str, float]]:
        """For each text, calibrated probabilities from FLOOR to CEILING, by term key."""
