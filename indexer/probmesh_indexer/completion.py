"""Fills in the terms that a neural model has no output for, or `exp *Sepsis/dt` would find nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import TYPE_CHECKING, cast

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import ASPECT_FLOOR, Adviser, Model, Prediction, Text
from probmesh_indexer.models import BUILTIN, Warn, connect, is_served, load_model

if TYPE_CHECKING:
    from probmesh_indexer.builtin.model import BuiltinIndexer


@dataclass(frozen=True, slots=True)
class Completed:
    own: Adviser
    helper: "BuiltinIndexer"

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        given = self.own.predict(texts)
        return list(map(self._joined, given, self.helper.attach(texts, given, self.own.covers)))

    def is_own_row(self, figures: str) -> bool:
        """A subtree goes with its root."""
        return self.own.covers(figures.partition("\t")[0].replace("+", ""))

    def _joined(self, own: Prediction, attached: Prediction) -> Prediction:
        terms = {key: chance for key, chance in attached.items() if not self.own.covers(key)} | own
        # A major pair came from the helper, and may be likelier than a pair that did not.
        starred = {key: min(p, terms.get(key[1:], 0)) for key, p in terms.items() if key.startswith("*")}
        return {key: p for key, p in (terms | starred).items() if key not in starred or p > ASPECT_FLOOR}


def completed(model: Model, vocabulary: Vocabulary) -> Model:
    if not isinstance(model.indexer, Adviser):
        return model
    helper = load_model(BUILTIN, vocabulary)
    indexer = Completed(model.indexer, cast("BuiltinIndexer", helper.indexer))

    def term_figures() -> str:
        own, helped = (one.term_figures().splitlines(keepends=True) for one in (model, helper))
        rows = [*filter(indexer.is_own_row, own[1:]), *filterfalse(indexer.is_own_row, helped[1:])]
        return "".join([own[0], *rows]) if own else ""

    return Model(indexer, f"{model.label} with {helper.label}", model.misses, term_figures)


def load_completed(name: str, vocabulary: Vocabulary, on_warning: Warn | None) -> Model:
    """Triton completes a model on its side, so that its client needs no weights."""
    if is_served(name):
        return connect(name, vocabulary, on_warning, complete=True)
    return completed(load_model(name, vocabulary, on_warning), vocabulary)
