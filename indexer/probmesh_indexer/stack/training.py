"""Fits the blend, on citations that none of its models was trained on."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from probmesh.errors import ModelError
from probmesh.iteration import batches
from probmesh_indexer import settings as kinds
from probmesh_indexer.builtin.archive import pack
from probmesh_indexer.builtin.descent import Plan, calibrate, fit_ranker
from probmesh_indexer.builtin.labels import build_labels
from probmesh_indexer.builtin.lessons import Lesson, draw_lessons
from probmesh_indexer.builtin.model import WEIGHTS, BuiltinIndexer
from probmesh_indexer.builtin.stages import STAGES
from probmesh_indexer.folder import read_header
from probmesh_indexer.indexer import Adviser, Prediction, Text
from probmesh_indexer.labelled.job import Job
from probmesh_indexer.labelled.sample import Sample
from probmesh_indexer.models import folder_of, load_indexer
from probmesh_indexer.stack.model import (
    BLENDED_STAGES,
    MEMBERS,
    Blend,
    Blender,
    blend_rows,
    consult,
    load_members,
)

_PLAN = Plan(hidden=(64, 32), width=8, epochs=6)

Advised = list[tuple[Text, Sequence[Prediction]]]


def train(job: Job, settings: kinds.Stack) -> None:
    base = load_indexer(settings.base, job.vocabulary)
    if not isinstance(base, BuiltinIndexer):
        raise ModelError(f"the base of a stack must be of the built-in kind, and {settings.base} is not")
    for number, name in enumerate(settings.members, start=1):
        if read_header(folder_of(name)).kind not in ("biobert", "cnn"):
            raise ModelError(f"a member of a stack must be a biobert or cnn model, and {name} is neither")
        shutil.copytree(name, job.draft / MEMBERS / str(number))
    job.tell("Running the members.")
    members = load_members(job.draft, job.vocabulary)
    samples = [(sample, _advised(members, sample)) for sample in (job.training, job.validation)]
    blend = Blend(base.stack, ())
    for stage in BLENDED_STAGES:
        job.tell(f"Fitting the blend of {STAGES[stage].name}.")
        (columns, lessons), (_, checks) = (_lessons(base, blend, stage, *sample) for sample in samples)
        with threadpool_limits(limits=1, user_api="blas"):
            ranker = fit_ranker(base.stack.proposer.thesaurus, lessons, columns, _PLAN)
        ranker = calibrate(ranker, base.stack.proposer.thesaurus, checks)
        # With nothing to learn a stage from, the base's answers stand.
        blend = replace(blend, rankers=(*blend.rankers, ranker)) if lessons else blend
    (job.draft / WEIGHTS).write_bytes(pack(blend))


def _advised(members: Sequence[Adviser], sample: Sample) -> Advised:
    advised: Advised = []
    for texts in batches((example.text for example in tqdm(sample, leave=False, disable=None)), 256):
        advised += zip(texts, consult(members, texts), strict=True)
    return advised


def _lessons(
    base: BuiltinIndexer, blend: Blend, stage: int, sample: Sample, advised: Advised
) -> tuple[int, list[Lesson]]:
    """The width of the evidence, and the lessons."""
    thesaurus, blender = blend.base.proposer.thesaurus, Blender(blend)
    asked = [
        blend_rows(stage, case) for some in batches(advised) for case in base.cases(some, blender, stage)
    ]
    labels = build_labels(thesaurus, [example.truth for example in sample])
    return asked[0].evidence.shape[1], draw_lessons(thesaurus, STAGES[stage].form, asked, labels, thin=False)
