"""One pass of an indexer over citations whose terms are known, which gathers all that is reported."""

import math
from collections.abc import Sequence

from tqdm import tqdm

from probmesh.index.features import features_of
from probmesh.index.terms import parsed
from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.evaluation.division import Members
from probmesh_indexer.evaluation.searching import Columns
from probmesh_indexer.evaluation.subheadings import PairBoard
from probmesh_indexer.indexer import Attacher, Indexer, Prediction
from probmesh_indexer.ingest.probabilities import BINARY_THRESHOLD
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.figures import Histogram, Scoreboard
from probmesh_indexer.labelled.sample import Sample
from probmesh_indexer.labelled.truth import Form, form_of, form_of_stored

_BATCH = 256


class Trial:
    def __init__(
        self,
        indexer: Indexer,
        sample: Sample,
        keys: Sequence[str],
        searched: Sequence[str],
        vocabulary: Vocabulary,
    ) -> None:
        """`searched` are those of the keys that the strategies ask for."""
        self._vocabulary, self._features = vocabulary, features_of(vocabulary)
        self.terms, self.exploded, self.pairs = Scoreboard(vocabulary), Histogram(), PairBoard()
        self.probabilities, self.assigned = Columns(keys), Columns(keys)
        self.members = Members(searched, self._features)
        for batch in batches(tqdm(sample, leave=False, disable=None), _BATCH):
            for example, terms in zip(batch, indexer.predict([e.text for e in batch]), strict=True):
                self._add(example, terms)

    def _add(self, example: Example, predicted: Prediction) -> None:
        self.terms.add(predicted, example.truth)
        self.pairs.add(predicted, example.truth)
        terms = parsed(predicted)
        stored = {key: -math.expm1(-hazard) for key, hazard in self._features.hazards(terms).items()}
        self.probabilities.add(stored)
        likely = (term for term, chance in terms.items() if chance >= BINARY_THRESHOLD)
        self.assigned.add(dict.fromkeys(self._features.binary(likely), 1.0))

        self.members.add(terms, true_terms := parsed(dict.fromkeys(example.truth.terms, 1.0)))

        true = self._features.binary(true_terms)
        true_subtrees = set(filter(self._is_subtree, true))
        self.exploded.citations += 1
        self.exploded.true_terms += len(true_subtrees)
        for key in filter(self._is_subtree, stored):
            self.exploded.add(stored[key], key in true_subtrees)

    def _is_subtree(self, key: str) -> bool:
        return key.startswith("+") and form_of_stored(key, self._vocabulary) is Form.HEADING


def attachments(attacher: Attacher, sample: Sample, vocabulary: Vocabulary) -> PairBoard:
    """How well subheadings are attached to the true headings."""
    board = PairBoard()
    for batch in batches((example for example in sample if Form.PAIR in example.truth.forms), _BATCH):
        given = [{k: 1.0 for k in e.truth.terms if form_of(k, vocabulary) is Form.HEADING} for e in batch]
        for example, terms in zip(batch, attacher.attach([e.text for e in batch], given), strict=True):
            board.add(terms, example.truth)
    return board
