"""The papers' baselines: logistic regression for each term or each query, and journal statistics."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from probmesh_indexer.arrays import Array
from probmesh_indexer.indexer import CEILING, Prediction, Text
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.truth import Form

_MOST_ITERATIONS = 1000
_LEAST_WORD_CITATIONS = 3


class Regressions:
    """Guo et al.'s logistic regression: tf-idf of words, L2, and classes weighted to balance."""

    def __init__(self, training: Iterable[Example], others: Sequence[Iterable[Example]]) -> None:
        vectorizer = TfidfVectorizer(min_df=_LEAST_WORD_CITATIONS, dtype=np.float32)
        self._training = csr_array(vectorizer.fit_transform(map(_words, training)))
        parts = [vectorizer.transform(map(_words, examples)) for examples in others]
        self._others, self._ends = vstack(parts), np.cumsum([part.shape[0] for part in parts])

    def probabilities(self, judged: Array, true: Array) -> list[Array]:
        """Learn from the judged training citations, some of them `true`, and score the other sets."""
        if len(set(true)) < 2:
            chances = np.full(self._ends[-1], float(true.any()), np.float32)
        else:
            model = LogisticRegression(class_weight="balanced", max_iter=_MOST_ITERATIONS)
            chances = model.fit(self._training[judged], true).predict_proba(self._others)[:, 1]
        return np.split(chances, self._ends[:-1])


def _words(example: Example) -> str:
    return " ".join(example.text.passages)


class JournalStatistics:
    """Rae et al.'s baseline, which never reads the text: it draws each subheading as often as it went with
    that heading in that journal. Where it has not seen the two together, it goes by the heading alone."""

    def __init__(self, training: Iterable[Example]) -> None:
        self._counts: dict[tuple[str | None, str], Counter[str]] = defaultdict(Counter)
        self._random = random.Random(0)
        for example in training:
            if Form.PAIR in example.truth.forms:
                for key in (key for key in example.truth.terms if not key.startswith("*")):
                    for journal in {example.text.journal_id or None, None}:
                        self._counts[journal, key.partition("/")[0]][key] += 1

    def attach(self, texts: Sequence[Text], headings: Sequence[Prediction]) -> list[Prediction]:
        return [
            given | {key: CEILING for heading in sorted(given) for key in self._drawn(text, heading)}
            for text, given in zip(texts, headings, strict=True)
        ]

    def _drawn(self, text: Text, heading: str) -> list[str]:
        counts = self._counts.get((text.journal_id, heading)) or self._counts.get((None, heading), Counter())
        pairs = sorted(counts.keys() - {heading})
        return [pair for pair in pairs if self._random.random() < counts[pair] / counts[heading]]
