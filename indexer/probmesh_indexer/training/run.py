"""One run of training, from the files to the saved model. Run again, it goes on from its checkpoint."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from probmesh.errors import InputError, ModelError, ProbmeshError
from probmesh.files import writing
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import Citation, Deletion
from probmesh_indexer.folder import SEEN, Corpus, Header, Provenance, check_destination, publish
from probmesh_indexer.kinds import Kind
from probmesh_indexer.labelled.examples import Selection, left_out_note
from probmesh_indexer.labelled.figures import score_terms
from probmesh_indexer.labelled.job import Job, is_launched, is_leader
from probmesh_indexer.labelled.sample import Sample, Seen, draw_sample
from probmesh_indexer.models import folder_of
from probmesh_indexer.settings import MIN_CITATIONS, Neural, Settings
from probmesh_indexer.sources.source import Source

_MAX_VALIDATION = 6_000
_HELD_OUT_SHARE = 0.1
_HEADINGS_PER_CITATION = 12
_RECORD, _TRAINING, _VALIDATION = "run.json", "training.sqlite", "validation.sqlite"

Read = Callable[[Sequence[Source]], Iterable[Citation | Deletion]]


@dataclass(frozen=True, slots=True)
class Order:
    kind: Kind
    settings: Settings
    files: Sequence[Source]
    validation_files: Sequence[Source]
    vocabulary: Vocabulary
    include_automated: bool
    output: Path

    @property
    def checkpoints(self) -> Path:
        return self.output.resolve().with_name(f"{self.output.resolve().name}.checkpoint")

    @property
    def signature(self) -> str:
        """All that a checkpoint depends on."""
        files = [
            [(Path(f.name).name, f.size) for f in group] for group in (self.files, self.validation_files)
        ]
        parts = self.kind.name, self.settings, files, self.vocabulary.fingerprint, self.include_automated
        return msgspec.json.encode(parts).decode()


@dataclass(frozen=True, slots=True)
class _Record:
    """Written once the samples are whole."""

    signature: str
    training_left_out: dict[str, int]
    validation_left_out: dict[str, int]


def train(order: Order, read: Read, tell: Callable[[str], object]) -> Provenance | None:
    """The provenance of the saved model. Under a launcher, all processes but the first return None."""
    fit = order.kind.trainer()
    if is_launched() and not isinstance(order.settings, Neural):
        raise ModelError(f"a {order.kind.name} model trains in one process: run it without a launcher")
    check_destination(order.output)
    with _checkpoint_folder(order) as folder:
        # Reading a baseline takes longer than a launcher's processes would wait for each other.
        with FileLock(folder / "sample.lock"):
            record = _resumed(order, tell) or _draw_samples(order, read, tell)
        training, validation = _split(order)
        tell(f"Training on {len(training):,} citations, and validating on {len(validation):,}.")
        job = Job(order.vocabulary, training, validation, folder, folder / "draft", tell)
        if is_leader():
            shutil.rmtree(job.draft, ignore_errors=True)
            job.draft.mkdir()
        fit(job, order.settings)
        if not is_leader():
            return None
        tell("Measuring the model on the validation citations.")
        scoreboard = score_terms(order.kind.load(job.draft, None), validation, order.vocabulary)
        provenance = Provenance(
            mesh_year=order.vocabulary.year,
            vocabulary_fingerprint=order.vocabulary.fingerprint,
            training=_corpus(order.files, training, record.training_left_out),
            validation=_corpus(order.validation_files or order.files, validation, record.validation_left_out),
            settings=order.settings.published(),
            validation_figures=scoreboard.by_form(),
        )
        training.write_seen(job.draft / SEEN)
        header = Header(order.kind.name, order.kind.format_version)
        publish(job.draft, order.output.resolve(), header, provenance, scoreboard)
    shutil.rmtree(folder)
    return provenance


@contextmanager
def _checkpoint_folder(order: Order) -> Iterator[Path]:
    folder = order.checkpoints
    if folder.exists() and not all(map(_is_ours, folder.iterdir())):
        raise ModelError(f"{folder} is in the way, and is no checkpoint: choose another --output")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as locks:
        try:
            if is_leader():
                locks.enter_context(FileLock(folder / "run.lock", timeout=0))
        except Timeout:
            raise ModelError(f"another run is training {order.output}") from None
        try:
            yield folder
        except ProbmeshError:
            if not (folder / _RECORD).exists():
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _is_ours(path: Path) -> bool:
    endings = (".lock", ".sqlite", ".checkpoint", ".partial")
    return path.name in (_RECORD, "draft", "replaced") or path.suffix in endings


def _resumed(order: Order, tell: Callable[[str], object]) -> _Record | None:
    folder = order.checkpoints
    if not (folder / _RECORD).exists():
        return None
    record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=_Record)
    if record.signature == order.signature:
        tell(f"Going on from the checkpoint in {folder}.")
        return record
    if any(folder.glob("*.checkpoint")):
        raise ModelError(
            f"{folder} holds an unfinished run with other files or settings: "
            "give the same ones to resume it, or delete that folder"
        )
    (folder / _RECORD).unlink()
    return None


def _draw_samples(order: Order, read: Read, tell: Callable[[str], object]) -> _Record:
    folder, limit = order.checkpoints, order.settings.max_citations
    for_checks, for_fitting = (
        Selection(order.vocabulary, order.include_automated, fits) for fits in (False, True)
    )
    seen = {"that a model of the stack was trained on": Seen(map(_seen_file, order.settings.parts))}
    checks = draw_sample(
        folder / _VALIDATION, read(order.validation_files), for_checks, _MAX_VALIDATION, reserved=seen
    )
    problem = "no validation citation has headings to calibrate on"
    if len(checks) or not order.validation_files:
        fair_share = limit * _HEADINGS_PER_CITATION / len(order.vocabulary)
        examples = draw_sample(
            folder / _TRAINING,
            read(order.files),
            for_fitting,
            limit,
            reserved={"also in the validation set": set(checks.lots.tolist()), **seen},
            per_heading=math.floor(order.settings.rare_share * fair_share),
        )
        shortage = f"training needs {MIN_CITATIONS} citations with headings, and found {len(examples)}"
        problem = shortage if len(examples) < MIN_CITATIONS else ""
    if left_out := for_checks.left_out + for_fitting.left_out:
        tell(left_out_note(left_out))
    if problem:
        raise InputError(problem)
    record = _Record(order.signature, for_fitting.left_out, for_checks.left_out)
    with writing(folder / _RECORD) as file:
        file.write(msgspec.json.encode(record))
    return record


def _seen_file(model: str) -> Path:
    if not (path := folder_of(model) / SEEN).is_file():
        raise ModelError(f"a stack is made of models that `mesh-model train` wrote, and {model} is not one")
    return path


def _split(order: Order) -> tuple[Sample, Sample]:
    examples = Sample.open(order.checkpoints / _TRAINING)
    if order.validation_files:
        return examples, Sample.open(order.checkpoints / _VALIDATION)
    cut = min(int(min(len(examples), order.settings.max_citations) * _HELD_OUT_SHARE), _MAX_VALIDATION)
    measurable = (row for row, example in enumerate(examples) if not example.is_estimate)
    held_out = np.isin(np.arange(len(examples)), list(islice(measurable, cut)))
    if held_out.sum() < cut:
        raise InputError(
            "too few of the citations are fully indexed to validate on: add some, or --validation"
        )
    return examples.part(~held_out), examples.part(held_out)


def _corpus(files: Sequence[Source], sample: Sample, left_out: dict[str, int]) -> Corpus:
    return Corpus([Path(source.name).name for source in files], len(sample), dict(sorted(left_out.items())))
