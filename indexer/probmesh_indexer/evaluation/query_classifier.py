"""Guo et al.'s monolithic baseline: an encoder that learns each query's hits, and not its terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from probmesh.iteration import batches
from probmesh_indexer.arrays import Array
from probmesh_indexer.evaluation.queries import Query
from probmesh_indexer.evaluation.searching import Judgements
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.job import Job
from probmesh_indexer.labelled.sample import Sample, write_sample
from probmesh_indexer.labelled.truth import Form
from probmesh_indexer.neural.biobert.classifier import open_encoder
from probmesh_indexer.neural.biobert.engine import Engine
from probmesh_indexer.neural.biobert.training import tune
from probmesh_indexer.neural.outputs import Outputs
from probmesh_indexer.settings import Biobert


def score_queries(
    queries: Sequence[Query], truth: Judgements, job: Job, settings: Biobert, samples: Sequence[Sample]
) -> list[Array]:
    """Train one encoder with a sigmoid for each query. For each sample, its scores as query by citation."""
    torch.manual_seed(0)
    keys = list(map(str, range(len(queries))))
    hits = np.zeros((len(queries), len(truth)), bool)
    for own, query in zip(hits, queries, strict=True):
        own[truth.judged(query)] = truth.relevant(query)

    def relabelled() -> Iterator[Example]:
        for example, own in zip(job.training, hits.T, strict=True):
            yield replace(
                example, truth=replace(example.truth, terms=frozenset(map(str, np.flatnonzero(own))))
            )

    # An output can wait on only one form being recorded, so it takes its query's least common one.
    forms = [
        min(query.forms | {Form.HEADING}, key=lambda form: truth.recorded[form].sum()) for query in queries
    ]
    classifier = open_encoder(settings.base, keys, settings.dropout)
    training = write_sample(job.checkpoints / "queries.sqlite", relabelled())
    outputs = Outputs(keys, forms, hits.sum(axis=1).tolist())
    tune(classifier, outputs, replace(job, training=training), settings, is_new=True)
    engine = Engine(classifier)
    logits = (
        [engine.logits([e.text for e in batch]).cpu() for batch in batches(sample)] for sample in samples
    )
    return [torch.cat(parts).sigmoid().numpy().T for parts in logits]
