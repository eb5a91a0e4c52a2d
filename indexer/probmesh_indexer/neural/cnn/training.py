"""Trains the chained or the end-to-end model on Rae et al.'s schedule, and calibrates it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import torch
from filelock import FileLock
from torch.nn import functional

from probmesh.files import writing
from probmesh.iteration import batches
from probmesh_indexer.arrays import Array
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.job import Job, is_leader
from probmesh_indexer.labelled.truth import Form, Truth, form_of
from probmesh_indexer.neural.cnn.chain import Chain
from probmesh_indexer.neural.cnn.inputs import UNKNOWN_JOURNAL, Inputs, Metadata, learn_pieces
from probmesh_indexer.neural.cnn.model import Layout, logits_of, save
from probmesh_indexer.neural.cnn.network import Network
from probmesh_indexer.neural.loop import Course, fit
from probmesh_indexer.neural.outputs import Outputs, count_terms, is_assignable
from probmesh_indexer.settings import Cnn

Batch = dict[str, torch.Tensor]
Targets = Callable[[Sequence[Truth]], Batch]

_THRESHOLDS = torch.linspace(0.05, 0.95, 181).logit()
_SCORING_BATCH = 64
_SUBHEADING_BASE_LOGIT = -3.0


class Learner(torch.nn.Module):
    def __init__(self, network: Network, hidden_share: float) -> None:
        super().__init__()
        self.network, self._hidden_share = network, hidden_share

    def forward(self, true: torch.Tensor, known: torch.Tensor, **batch: torch.Tensor) -> torch.Tensor:
        hidden = torch.rand(2, len(batch["years"]), device=true.device) < self._hidden_share
        batch["journals"] = batch["journals"].masked_fill(hidden[0], UNKNOWN_JOURNAL)
        batch["years"] = batch["years"].masked_fill(hidden[1, :, None], 0)
        logits = self.network(**batch).float()
        loss = functional.binary_cross_entropy_with_logits(
            logits, true.float(), known.float(), reduction="sum"
        )
        return loss / len(logits)


def train(job: Job, settings: Cnn) -> None:
    torch.manual_seed(0)
    counts = count_terms(job.training)
    inputs = Inputs(_pieces(job, settings), Metadata.of(example.text for example in job.training), settings)
    outputs = Outputs.of(_output_keys(counts, job, settings), counts, job.vocabulary)
    chain = Chain.of(outputs, job.vocabulary)
    paired = _rows_with_lessons(job, chain) if settings.method == "chained" else []
    # Batch norm needs two rows.
    layout = Layout(settings, inputs.metadata, outputs, chain if len(paired) > 1 else None)
    networks = layout.networks(inputs)
    teacher = _Teacher(job, settings, inputs)

    headings = cast(Network, networks["headings"])
    base_logits = outputs.base_rates(len(job.training)).logit()
    teacher.teach("headings", headings, base_logits, np.arange(len(job.training)), outputs.targets)
    if layout.chain:
        base_logits = torch.full((len(chain.qualifiers),), _SUBHEADING_BASE_LOGIT)
        subheadings = cast(Network, networks["subheadings"])
        teacher.teach("subheadings", subheadings, base_logits, np.array(paired), chain.lessons)
    if not is_leader():
        return
    job.tell("Calibrating on the validation citations.")
    checked = ((logits, truths) for logits, _, truths in teacher.check(headings, lambda _: {}))
    layout = replace(layout, outputs=outputs.calibrated(checked))
    if layout.chain:
        all_logits, lessons, _ = zip(*teacher.check(subheadings, chain.lessons), strict=True)
        joined = {name: torch.cat([lesson[name] for lesson in lessons]) for name in lessons[0]}
        layout = replace(layout, chain=chain.calibrated(torch.cat(all_logits), joined))
    save(job.draft, layout, inputs, networks)


def _pieces(job: Job, settings: Cnn) -> bytes:
    path = job.checkpoints / "pieces.checkpoint"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            job.tell("Learning the word pieces.")
            with writing(path) as file:
                file.write(learn_pieces((example.text for example in job.training), settings.pieces))
    return path.read_bytes()


def _output_keys(counts: Counter[str], job: Job, settings: Cnn) -> list[str]:
    """The terms that training has examples of: all headings, and end to end the commonest pairs too."""
    by_form: dict[Form, list[str]] = {form: [] for form in Form}
    for key in sorted(counts, key=lambda key: (-counts[key], key)):
        if is_assignable(key, job.vocabulary):
            by_form[form_of(key, job.vocabulary)].append(key)
    pairs = by_form[Form.PAIR][: settings.max_pairs] if settings.method == "end-to-end" else []
    return by_form[Form.HEADING] + by_form[Form.DESIGN] + pairs


def _rows_with_lessons(job: Job, chain: Chain) -> list[int]:
    truths = enumerate(example.truth for example in job.training)
    return [row for row, truth in truths if Form.PAIR in truth.forms and chain.asks_about(truth.terms)]


class _Teacher:
    def __init__(self, job: Job, settings: Cnn, inputs: Inputs) -> None:
        self._job, self._settings, self._inputs = job, settings, inputs

    def teach(
        self, name: str, network: Network, base_logits: torch.Tensor, rows: Array, targets: Targets
    ) -> None:
        def collate(examples: Sequence[Example]) -> Batch:
            return self._inputs.of([e.text for e in examples]) | targets([e.truth for e in examples])

        def plan(random: np.random.Generator) -> list[Array]:
            return np.array_split(random.permutation(rows), -(-len(rows) // self._settings.batch_size))

        network.output.load_state_dict({"bias": base_logits}, strict=False)
        optimizer = torch.optim.Adam(network.parameters(), self._settings.learning_rate, fused=True)
        learner = Learner(network, self._settings.hide_metadata)
        score = partial(self._score, network, targets)
        fit(Course(name, learner, optimizer, plan, collate, score), self._job, self._settings)

    def check(self, network: Network, targets: Targets) -> Iterator[tuple[torch.Tensor, Batch, list[Truth]]]:
        """For each batch of validation citations: the logits, the targets and the truths."""
        for examples in batches(self._job.validation, _SCORING_BATCH):
            truths = [example.truth for example in examples]
            wanted = targets(truths)
            asked = {name: tensor for name, tensor in wanted.items() if name not in ("true", "known")}
            yield logits_of(network, self._inputs.of([e.text for e in examples]) | asked), wanted, truths

    def _score(self, network: Network, targets: Targets) -> float:
        """Micro-F1 at the best threshold."""
        tallies, true_terms = torch.zeros(2, len(_THRESHOLDS)), 0
        for logits, wanted, _ in self.check(network, targets):
            likely = wanted["known"] & (logits >= _THRESHOLDS[0])
            passes = logits[likely][:, None] >= _THRESHOLDS
            tallies += torch.stack([passes[wanted["true"][likely]].sum(dim=0), passes.sum(dim=0)])
            true_terms += int(wanted["true"].sum())
        return float((2 * tallies[0] / (tallies[1] + true_terms).clamp(min=1)).max())
