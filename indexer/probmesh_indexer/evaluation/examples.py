"""Chooses the citations to train on or to measure against, from files of any size."""

import heapq
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import Citation
from probmesh_indexer.evaluation.truth import Truth, truth_of
from probmesh_indexer.indexer import Text


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    text: Text
    truth: Truth


@dataclass(frozen=True, slots=True)
class Selection:
    """Turns citations into examples, and counts by reason those that it leaves out."""

    vocabulary: Vocabulary
    with_automated: bool = False
    left_out: Counter[str] = field(default_factory=Counter)

    def stream(self, citations: Iterable[Citation]) -> Iterator[Example]:
        return map(self._example, filter(self._is_usable, citations))

    def sample(
        self, citations: Iterable[Citation], limit: int, reserved: Container[str] = ()
    ) -> list[Example]:
        """Up to `limit` examples in random order, and never more than that in memory.

        They are those whose identifiers hash highest, so the order of the files does not matter,
        except that a repeated citation counts once, in its last form.
        """
        chosen: dict[bytes, Example] = {}
        lots: list[bytes] = []
        for citation in filter(self._is_usable, citations):
            lot = blake2b(citation.id.encode(), digest_size=12).digest()
            if citation.id in reserved:
                self.left_out["also in the validation set"] += 1
                continue
            if lot in chosen:
                self.left_out["repeated"] += 1
            elif len(lots) < limit:
                heapq.heappush(lots, lot)
            else:
                self.left_out["beyond the size of the sample"] += 1
                if (loser := heapq.heappushpop(lots, lot)) == lot:
                    continue
                del chosen[loser]
            chosen[lot] = self._example(citation)
        return [chosen[lot] for lot in sorted(chosen)]

    def _is_usable(self, citation: Citation) -> bool:
        if not any(heading.id in self.vocabulary for heading in citation.mesh):
            self.left_out["with no heading of the vocabulary"] += 1
        elif citation.indexing_method == "Automated" and not self.with_automated:
            self.left_out["indexed automatically"] += 1
        else:
            return True
        return False

    def _example(self, citation: Citation) -> Example:
        return Example(citation.id, Text.of(citation), truth_of(citation, self.vocabulary))
