"""Runs an indexer over citations whose terms are known."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.evaluation.examples import Example
from probmesh_indexer.evaluation.figures import Scoreboard
from probmesh_indexer.indexer import Indexer

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 64) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def evaluate(indexer: Indexer, examples: Iterable[Example], vocabulary: Vocabulary) -> Scoreboard:
    scoreboard = Scoreboard(vocabulary)
    for batch in batches(examples):
        for example, terms in zip(batch, indexer.predict([example.text for example in batch]), strict=True):
            scoreboard.add(terms, example.truth)
    return scoreboard
