"""Chooses the citations to train on or to measure against."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import KEYWORDS, REVIEWED, Citation
from probmesh_indexer.indexer import Text
from probmesh_indexer.labelled.truth import Truth, truth_of


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    text: Text
    truth: Truth
    is_estimate: bool = False  # partly a model's own terms, which cannot measure a model


@dataclass(frozen=True, slots=True)
class Selection:
    """Turns citations into examples, and counts by reason those that it leaves out."""

    vocabulary: Vocabulary
    with_automated: bool = False
    with_reviewed: bool = False
    left_out: Counter[str] = field(default_factory=Counter)

    def stream(self, citations: Iterable[Citation]) -> Iterator[Example]:
        return map(self.example, filter(self.accepts, citations))

    def accepts(self, citation: Citation) -> bool:
        if not any(heading.id in self.vocabulary for heading in citation.mesh):
            self.left_out["with no heading of the vocabulary"] += 1
        elif citation.indexing_method == KEYWORDS:
            self.left_out["with only keywords"] += 1
        elif citation.indexing_method == "Automated" and not self.with_automated:
            self.left_out["indexed automatically"] += 1
        elif citation.indexing_method == REVIEWED and not self.with_reviewed:
            self.left_out["reviewed only in part"] += 1
        else:
            return True
        return False

    def example(self, citation: Citation) -> Example:
        truth = truth_of(citation, self.vocabulary)
        return Example(citation.id, Text.of(citation), truth, citation.indexing_method == REVIEWED)


def left_out_note(left_out: Counter[str]) -> str:
    return "Left out: " + ", ".join(f"{count:,} {reason}" for reason, count in left_out.items()) + "."
