"""The terms that a network has outputs for: their targets in training, and their probabilities after it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch

from probmesh.index.terms import parse_key
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array
from probmesh_indexer.indexer import CEILING, DECIMALS, Prediction
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.truth import Form, Truth, form_of
from probmesh_indexer.neural.calibration import Curve

# Of each form, for one text. Trained models keep about a quarter of this above the floor.
_MOST_TERMS = 256


def count_terms(examples: Iterable[Example]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for example in examples:
        counts.update(example.truth.terms)
    return counts


def is_assignable(key: str, vocabulary: Vocabulary) -> bool:
    """Whether this is a heading, a study design or an allowable pair of the vocabulary."""
    heading, aspect = parse_key(key) or ("", None)
    if aspect is None or heading not in vocabulary:
        return False
    if aspect.qualifier:
        return aspect.qualifier in vocabulary.qualifiers(heading)
    return vocabulary.is_study_design(heading) or not vocabulary.is_publication_type(heading)


@dataclass(frozen=True)
class Outputs:
    """The lists have an item for each output. One that stands for no term has an empty key."""

    keys: list[str]
    forms: list[Form]
    uses: list[int]  # the training citations that have the term
    curves: dict[Form, Curve] = field(default_factory=dict)

    @classmethod
    def of(cls, keys: Sequence[str], counts: Counter[str], vocabulary: Vocabulary) -> "Outputs":
        return cls(list(keys), [form_of(key, vocabulary) for key in keys], [counts[key] for key in keys])

    @classmethod
    def read(cls, path: Path) -> "Outputs":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def write(self, path: Path) -> None:
        path.write_bytes(msgspec.json.encode(self))

    def __len__(self) -> int:
        return len(self.keys)

    def within(self, vocabulary: Vocabulary | None) -> "Outputs":
        if vocabulary is None:
            return self
        return replace(self, keys=[key if is_assignable(key, vocabulary) else "" for key in self.keys])

    @cached_property
    def positions(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys) if key}

    @cached_property
    def _columns(self) -> dict[Form, torch.Tensor]:
        places = {form: [p for p in self.positions.values() if self.forms[p] is form] for form in Form}
        return {form: torch.tensor(columns) for form, columns in places.items() if columns}

    @cached_property
    def _uses(self) -> Array:
        return np.array(self.uses)

    def base_rates(self, citations: int) -> torch.Tensor:
        return torch.tensor((self._uses + 0.3) / (citations + 1), dtype=torch.float32)

    def targets(self, truths: Sequence[Truth]) -> dict[str, torch.Tensor]:
        """Citation by output: whether the term is true, and whether the citation's source recorded that."""
        true, known = (torch.zeros(len(truths), len(self), dtype=torch.bool) for _ in range(2))
        for row, truth in enumerate(truths):
            true[row, [self.positions[key] for key in truth.terms if key in self.positions]] = True
        for form, columns in self._columns.items():
            known[:, columns] = torch.tensor([form in truth.forms for truth in truths])[:, None]
        return {"true": true, "known": known}

    def calibrated(self, batches: Iterable[tuple[torch.Tensor, Sequence[Truth]]]) -> "Outputs":
        """Fit each form's curve to the logits of citations that the network was not trained on."""
        seen: dict[Form, list[Array]] = {form: [] for form in self._columns}
        for logits, truths in batches:
            true = self.targets(truths)["true"].numpy()
            for form, parts in seen.items():
                rows = np.array([form in truth.forms for truth in truths])
                scores, places = (part[rows] for part in self._leaders(logits, form))
                right = np.take_along_axis(true[rows], places, axis=1)
                parts.append(np.stack([scores, self._uses[places], right]).reshape(3, -1))
        return replace(self, curves={form: Curve.fit(*np.hstack(parts)) for form, parts in seen.items()})

    def terms(self, logits: torch.Tensor, floor: float) -> list[Prediction]:
        predictions: list[Prediction] = [{} for _ in range(len(logits))]
        for form in self._columns:
            scores, places = self._leaders(logits, form)
            chances = self.curves.get(form, Curve()).probabilities(scores, self._uses[places])
            for terms, own, values in zip(predictions, places, capped(chances), strict=True):
                kept = values > floor
                terms.update(zip((self.keys[p] for p in own[kept]), values[kept].tolist(), strict=True))
        return predictions

    def _leaders(self, logits: torch.Tensor, form: Form) -> tuple[Array, Array]:
        columns = self._columns[form].to(logits.device)
        scores, places = logits[:, columns].float().topk(min(_MOST_TERMS, len(columns)))
        return scores.cpu().numpy(), columns[places].cpu().numpy()


def capped(chances: Array) -> Array:
    rounded: Array = np.minimum(chances.astype(float), CEILING).round(DECIMALS)
    return rounded
