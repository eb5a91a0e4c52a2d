"""The one interface that every MeSH indexer has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from probmesh.errors import ProbmeshError
from probmesh.index.profile import Misses
from probmesh_indexer.citation import Citation

# Terms under the floor are not worth storing; the ceiling keeps a prediction from ever being certain.
FLOOR = 0.01
CEILING = 0.999
# Pairs and major forms outnumber headings many times over, so they have a higher floor.
ASPECT_FLOOR = 0.03
DECIMALS = 4
# Some fifteen times the usual abstract; reading on would only cost time.
MAX_ABSTRACT_LENGTH = 20_000
MAX_TITLE_LENGTH = 2_000

Prediction = dict[str, float]


@dataclass(frozen=True, slots=True)
class Text:
    """All that an indexer may see of a citation, which keeps the citation's own headings from it."""

    title: str
    abstract: str = ""
    journal_id: str = ""
    year: int | None = None
    year_completed: int | None = None

    @classmethod
    def of(cls, citation: Citation) -> "Text":
        return cls(
            citation.title or citation.original_title,
            citation.abstract or next(iter(citation.other_abstracts), ""),
            citation.journal_id,
            citation.year,
            citation.year_completed,
        )

    @property
    def passages(self) -> tuple[str, str]:
        """As much of the title and the abstract as is read."""
        return self.title[:MAX_TITLE_LENGTH], self.abstract[:MAX_ABSTRACT_LENGTH]


class Indexer(Protocol):
    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        """For each text, calibrated probabilities from FLOOR to CEILING, by term key."""


@dataclass(frozen=True, slots=True)
class Model:
    indexer: Indexer
    label: str  # the kind and a digest of the weights, such as `builtin 3fa9c1d2`
    misses: Misses
    term_figures: Callable[[], str] = str  # of terms and explosions on validation, or nothing


@runtime_checkable
class Adviser(Protocol):
    """A neural model, which can join the stack."""

    def covers(self, key: str) -> bool:
        """Whether it can predict this term at all."""

    def predict(self, texts: Sequence[Text], floor: float = FLOOR) -> list[Prediction]: ...


@runtime_checkable
class Attacher(Protocol):
    def attach(self, texts: Sequence[Text], headings: Sequence[Prediction]) -> list[Prediction]:
        """Take each text's headings at these probabilities, and add what the model can say of them."""


def predict_each(indexer: Indexer, texts: Sequence[Text]) -> list[Prediction | str]:
    """For each text its terms, or why the model failed on it. One bad text does not fail the others."""
    try:
        return list(indexer.predict(texts)) if texts else []
    except (ProbmeshError, MemoryError):
        raise
    except Exception as error:
        if len(texts) == 1:
            return [f"the model failed on it: {error!r}"]
        half = len(texts) // 2
        return predict_each(indexer, texts[:half]) + predict_each(indexer, texts[half:])
