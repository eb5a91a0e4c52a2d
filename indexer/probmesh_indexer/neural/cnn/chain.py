"""The chained method's second half: which subheadings a heading has, given that it applies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch

from probmesh.index.terms import Aspect
from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.arrays import Array
from probmesh_indexer.labelled.truth import Form, Truth
from probmesh_indexer.neural.calibration import Curve
from probmesh_indexer.neural.outputs import Outputs


@dataclass(frozen=True)
class Chain:
    """The subheading network's inputs and outputs. The other lists follow `headings`."""

    qualifiers: list[str]
    headings: list[str]
    allowable: list[list[str]]
    uses: list[int]
    curve: Curve = field(default_factory=Curve)

    @classmethod
    def of(cls, outputs: Outputs, vocabulary: Vocabulary) -> "Chain":
        return cls(
            sorted(QUALIFIERS), outputs.keys, list(map(vocabulary.qualifiers, outputs.keys)), outputs.uses
        )

    def within(self, vocabulary: Vocabulary | None) -> "Chain":
        if vocabulary is None:
            return self
        both = zip(self.allowable, map(vocabulary.qualifiers, self.headings), strict=True)
        return replace(self, allowable=[sorted(set(then) & set(now)) for then, now in both])

    @cached_property
    def _allowed(self) -> Array:
        return np.array([[q in own for q in self.qualifiers] for own in map(set, self.allowable)])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {heading: place for place, heading in enumerate(self.headings) if self.allowable[place]}

    def asks_about(self, terms: Iterable[str]) -> bool:
        return any(key in self._places for key in terms)

    def questions(self, terms: Sequence[Iterable[str]]) -> dict[str, torch.Tensor]:
        """Each citation's headings that take subheadings, as the network is given them."""
        asked = [(row, self._places[k]) for row, keys in enumerate(terms) for k in keys if k in self._places]
        owners, headings = torch.tensor(sorted(asked), dtype=torch.int64).reshape(-1, 2).T
        return {"owners": owners, "headings": headings}

    def lessons(self, truths: Sequence[Truth]) -> dict[str, torch.Tensor]:
        """The true headings, with the right answers. One with no subheading is a lesson too."""
        asked = self.questions([truth.terms if Form.PAIR in truth.forms else () for truth in truths])
        known = self._allowed[asked["headings"].numpy()]
        true = np.zeros_like(known)
        owners, keys = self._cells(asked, known)
        true[known] = [key in truths[owner].terms for owner, key in zip(owners, keys, strict=True)]
        return asked | {"true": torch.from_numpy(true), "known": torch.from_numpy(known)}

    def calibrated(self, logits: torch.Tensor, lessons: dict[str, torch.Tensor]) -> "Chain":
        known = lessons["known"].numpy()
        uses = self._uses(lessons["headings"])[known]
        return replace(self, curve=Curve.fit(logits.numpy()[known], uses, lessons["true"].numpy()[known]))

    def pairs(
        self,
        logits: torch.Tensor,
        asked: dict[str, torch.Tensor],
        terms: Sequence[dict[str, float]],
        floor: float,
    ) -> Iterable[tuple[int, str, float]]:
        """The citation, key and probability of each allowable pair above the floor."""
        owners, headings = asked["owners"].tolist(), asked["headings"].tolist()
        premises = np.array(
            [terms[owner][self.headings[h]] for owner, h in zip(owners, headings, strict=True)]
        )
        chances = premises[:, None] * self.curve.probabilities(logits.numpy(), self._uses(asked["headings"]))
        kept = self._allowed[headings] & (chances > floor)
        return zip(*self._cells(asked, kept), chances[kept].tolist(), strict=True)

    def _uses(self, headings: torch.Tensor) -> Array:
        return np.array([self.uses[h] for h in headings.tolist()])[:, None].repeat(
            len(self.qualifiers), axis=1
        )

    def _cells(self, asked: dict[str, torch.Tensor], chosen: Array) -> tuple[list[int], list[str]]:
        rows, columns = np.nonzero(chosen)
        cells = zip(asked["headings"].numpy()[rows].tolist(), columns.tolist(), strict=True)
        keys = [Aspect(False, self.qualifiers[column]).key(self.headings[h]) for h, column in cells]
        return asked["owners"].numpy()[rows].tolist(), keys
