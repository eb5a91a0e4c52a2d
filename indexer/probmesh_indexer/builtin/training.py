"""Fits the stack: first its lower layer, then each ranker on citations that this layer has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from probmesh.files import writing
from probmesh_indexer.arrays import Array, entries
from probmesh_indexer.builtin.archive import pack, unpack
from probmesh_indexer.builtin.descent import Plan, calibrate, fit_ranker
from probmesh_indexer.builtin.embedding import fit_embedding
from probmesh_indexer.builtin.evidence import Proposer
from probmesh_indexer.builtin.features import Reading, fit_vectorizer, read_text
from probmesh_indexer.builtin.label_tree import fit_label_tree
from probmesh_indexer.builtin.labels import Labels, build_labels
from probmesh_indexer.builtin.lessons import draw_lessons
from probmesh_indexer.builtin.model import WEIGHTS, Stack
from probmesh_indexer.builtin.neighbours import fit_neighbours
from probmesh_indexer.builtin.ranker import Judge, Ranker
from probmesh_indexer.builtin.stages import SCREEN, STAGES, Case, Stage
from probmesh_indexer.builtin.surroundings import fit_surroundings
from probmesh_indexer.builtin.tallies import count
from probmesh_indexer.builtin.thesaurus import Thesaurus, build_thesaurus
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.job import Job
from probmesh_indexer.settings import Builtin

T = TypeVar("T")

_FOLDS = 4
_MAX_RANKER_CITATIONS = 32_000
# Many citations have no abstract, so the rankers must meet some.
_TITLE_ONLY_EVERY = 16
_PLANS = {
    "candidates": Plan(hidden=(96, 32), width=8, epochs=3),
    "headings": Plan(hidden=(256, 64), width=48, epochs=5),
    "major headings": Plan(hidden=(96, 32), width=16, epochs=4),
    "pairs": Plan(hidden=(128, 48), width=32, epochs=6),
    "major pairs": Plan(hidden=(64, 32), width=16, epochs=3),
}
_STEPS = 2 + _FOLDS + len(STAGES)


def train(job: Job, settings: Builtin) -> None:
    numbers = iter(range(1, _STEPS + 1))
    # These matrices are too small to gain from threads, and one thread makes the weights repeatable.
    with threadpool_limits(limits=1):
        stack = _fit_stack(job, lambda name: job.tell(f"[{next(numbers)}/{_STEPS}] {name}"))
    (job.draft / WEIGHTS).write_bytes(pack(stack))


def _kept(job: Job, name: str, kind: type[T], fit: Callable[[], T]) -> T:
    """One part of the model. It is fitted only if no earlier run left it in the checkpoint."""
    path = job.checkpoints / f"{name}.checkpoint"
    if not path.exists():
        content = pack(fit(), compress=False)
        with writing(path) as file:
            file.write(content)
    return unpack(kind, path.read_bytes())


def _fit_stack(job: Job, on_step: Callable[[str], object]) -> Stack:
    training, validation = job.training.read(), job.validation.read()
    on_step("reading the texts")
    thesaurus = build_thesaurus(job.vocabulary)
    labels = build_labels(thesaurus, [example.truth for example in training])
    readings = [read_text(thesaurus, example.text) for example in training]

    def fitted(name: str, rows: Array) -> Proposer:
        fit = partial(_fit_proposer, thesaurus, [readings[row] for row in rows], labels.take(rows))
        # All share one thesaurus, and what it has cached.
        return replace(_kept(job, name, Proposer, fit), thesaurus=thesaurus)

    on_step("fitting the lower models")
    proposer = fitted("all", np.arange(len(training)))
    rows = _ranker_rows(training)
    cases = []
    for number, held_out in enumerate(np.array_split(rows, _FOLDS), start=1):
        on_step(f"fitting them without fold {number} of {_FOLDS}")
        blind = fitted(f"fold {number}", np.setdiff1d(np.arange(len(training)), held_out))
        for place, row in enumerate(held_out, start=1):
            reading = readings[row]
            if place % _TITLE_ONLY_EVERY == 0:
                reading = read_text(thesaurus, replace(training[row].text, abstract=""))
            cases.append(Case(blind, reading, subjects=entries(labels.headings, np.array([row]))[1]))

    checks = [Case(proposer, read_text(thesaurus, example.text)) for example in validation]
    check_labels = build_labels(thesaurus, [example.truth for example in validation])
    rankers, case_labels = [], labels.take(rows)
    for stage in STAGES:
        on_step(f"fitting the ranker of {stage.name}")
        rankers.append(_fit_stage(job, stage, cases, case_labels, checks, check_labels))
    return Stack(proposer, tuple(rankers))


def _fit_proposer(thesaurus: Thesaurus, readings: Sequence[Reading], labels: Labels) -> Proposer:
    vectorizer = fit_vectorizer(readings)
    vectors = vectorizer.matrix(readings)
    embedding = fit_embedding(thesaurus, vectorizer, vectors, labels)
    placed = np.array([embedding.text_vector(*vectorizer.vector(reading)) for reading in readings])
    return Proposer(
        thesaurus,
        vectorizer,
        fit_label_tree(thesaurus, vectors, labels),
        count(thesaurus, [reading.matches for reading in readings], labels),
        fit_surroundings(thesaurus, readings, labels),
        embedding,
        fit_neighbours(placed, labels.headings),
    )


def _ranker_rows(training: Sequence[Example]) -> Array:
    """The latest citations, shuffled: indexing practice changes, and users index today's papers."""
    years = np.array([example.text.year or np.inf for example in training])
    latest = np.argsort(-years, kind="stable")[:_MAX_RANKER_CITATIONS]
    return np.random.default_rng(0).permutation(latest)


def _fit_stage(
    job: Job, stage: Stage, cases: list[Case], labels: Labels, checks: list[Case], check_labels: Labels
) -> Ranker:
    """Fit a ranker on `cases`, calibrate it on `checks`, and take both through its stage."""
    thesaurus = cases[0].proposer.thesaurus
    asked, checked = stage.ask(cases), stage.ask(checks)

    def fit() -> Ranker:
        lessons = draw_lessons(thesaurus, stage.form, asked, labels, thin=True)
        ranker = fit_ranker(thesaurus, lessons, asked[0].evidence.shape[1], _PLANS[stage.name])
        return calibrate(
            ranker, thesaurus, draw_lessons(thesaurus, stage.form, checked, check_labels, thin=False)
        )

    ranker = _kept(job, stage.name, Ranker, fit)
    judge = Judge(ranker, thesaurus)
    for case, rows in zip(cases + checks, asked + checked, strict=True):
        case.answers.append(judge.probabilities(rows))
        # No later stage reads the first one's rows, which are the bulk of training's memory.
        case.rows.append(rows.take(np.arange(0)) if stage is STAGES[SCREEN] else rows)
    return ranker
