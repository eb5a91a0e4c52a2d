"""Fine-tunes an encoder with focal loss and up-sampling, and saves it as a Hugging Face classifier."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array
from probmesh_indexer.indexer import Text
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.job import Job, is_leader
from probmesh_indexer.labelled.truth import Truth, form_of
from probmesh_indexer.neural.biobert.classifier import (
    Classifier,
    label_keys,
    open_classifier,
    open_config,
    open_encoder,
)
from probmesh_indexer.neural.biobert.engine import Engine
from probmesh_indexer.neural.biobert.model import OUTPUTS
from probmesh_indexer.neural.hardware import best_device
from probmesh_indexer.neural.loop import Course, fit
from probmesh_indexer.neural.outputs import Outputs, count_terms, is_assignable
from probmesh_indexer.settings import Biobert

_MOST_REPEATS = 3
# Batches are cut from pools sorted by length, which spares most padding.
_BATCHES_PER_POOL = 50
_TEXTS_FOR_CENTRE = 128
# At the start, a text's logits have this spread over the headings.
_NAME_SPREAD = 0.5
# Adam would otherwise give a rare heading's countless tiny gradients full-size steps.
_OUTPUT_EPSILON = 1e-4


class Learner(torch.nn.Module):
    """The classifier's two parts, with the features centred between them."""

    centre: torch.Tensor

    def __init__(self, body: torch.nn.Module, output: torch.nn.Linear, settings: Biobert) -> None:
        super().__init__()
        self.body, self.output, self._settings = body, output, settings
        self.register_buffer("centre", torch.zeros(output.in_features))

    def forward(self, true: torch.Tensor, known: torch.Tensor, **inputs: torch.Tensor) -> torch.Tensor:
        logits = self.output(self.body(**inputs).logits - self.centre).float()
        losses = focal_loss(logits, true, self._settings.focal_gamma, self._settings.focal_alpha)
        return (losses * known).sum() / len(logits)


def focal_loss(logits: torch.Tensor, true: torch.Tensor, gamma: float, alpha: float) -> torch.Tensor:
    margins = torch.where(true, logits, -logits)
    weights = torch.where(true, alpha, 1 - alpha) * torch.exp(gamma * functional.logsigmoid(-margins))
    return -weights * functional.logsigmoid(margins)


def train(job: Job, settings: Biobert) -> None:
    torch.manual_seed(0)
    counts, keys = count_terms(job.training), label_keys(open_config(settings.base), job.vocabulary)
    is_new = not any(keys)
    if is_new:
        keys = _all_headings(counts, job.vocabulary)
    classifier = (
        open_encoder(settings.base, keys, settings.dropout) if is_new else open_classifier(settings.base)
    )
    outputs = Outputs.of(keys, counts, job.vocabulary)
    names = [job.vocabulary.name(key) for key in keys] if settings.start_from_names else None
    tune(classifier, outputs, job, settings, is_new=is_new, names=names)
    if is_leader():
        classifier.network.save_pretrained(job.draft)
        classifier.tokenizer.save_pretrained(job.draft)
        job.tell("Calibrating on the validation citations.")
        engine = Engine(classifier)
        scored = (
            (engine.logits([example.text for example in batch]), [example.truth for example in batch])
            for batch in batches(job.validation)
        )
        outputs.calibrated(scored).write(job.draft / OUTPUTS)


def _all_headings(counts: Counter[str], vocabulary: Vocabulary) -> list[str]:
    """Unseen ones too, which their names can stand for. Study designs only if training has any."""
    forms = {form_of(key, vocabulary) for key in counts}
    return [h for h in vocabulary.ids if is_assignable(h, vocabulary) and form_of(h, vocabulary) in forms]


def tune(
    classifier: Classifier,
    outputs: Outputs,
    job: Job,
    settings: Biobert,
    *,
    is_new: bool,
    names: Sequence[str] | None = None,
) -> None:
    tokenizer = classifier.tokenizer
    tokenizer.model_max_length = min(tokenizer.model_max_length, settings.max_tokens)
    start = _start(classifier, outputs, job, settings, names) if is_new else None
    if best_device().type == "cpu":
        # There the fused attention's backward pass is the slower one.
        classifier.network.set_attn_implementation("eager")
    with classifier.headless() as output:
        learner = Learner(classifier.network, output, settings)
        if start:
            learner.load_state_dict(start, strict=False)
        groups = [
            {"params": learner.body.parameters(), "lr": settings.learning_rate, "weight_decay": 0.01},
            {"params": output.parameters(), "lr": settings.output_learning_rate, "eps": _OUTPUT_EPSILON},
        ]

        def collate(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
            inputs = classifier.padded(classifier.tokenize([example.text for example in examples]))
            return inputs | outputs.targets([example.truth for example in examples])

        repeats, lengths = _survey(job, outputs, settings.up_sampling)
        plan = partial(_plan, np.repeat(np.arange(len(repeats)), repeats), lengths, settings.batch_size)
        optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        fit(Course("encoder", learner, optimizer, plan, collate, max_gradient_norm=5.0), job, settings)
        with torch.no_grad():
            output.bias.sub_(output.weight @ learner.centre)


def _start(
    classifier: Classifier, outputs: Outputs, job: Job, settings: Biobert, names: Sequence[str] | None
) -> dict[str, torch.Tensor]:
    """Each output starts at its term's base rate, and in the direction of the encoding of its name."""
    engine = Engine(classifier.copy())
    texts = engine.features([example.text for example in job.training.part(slice(_TEXTS_FOR_CENTRE))])
    centre = texts.mean(dim=0)
    weights = torch.zeros_like(classifier.output.weight)
    if names:
        job.tell("Encoding the names of the headings.")
        encoded = torch.cat([engine.features(list(map(Text, some))) for some in batches(names, 2048)])
        weights = functional.normalize(encoded - encoded.mean(dim=0))
        weights *= _NAME_SPREAD / ((texts - centre) @ weights.T).std().clamp(min=1e-6)
    # Where focal loss is least for a term of this rate, nearly.
    odds = outputs.base_rates(len(job.training)).logit() + torch.tensor(settings.focal_alpha).logit()
    return {"centre": centre, "output.weight": weights, "output.bias": odds / (1 + settings.focal_gamma)}


def _survey(job: Job, outputs: Outputs, share: float) -> tuple[Array, Array]:
    """For each training citation: how often an epoch shows it, and its length."""
    uses = Counter({key: count for key, count in zip(outputs.keys, outputs.uses, strict=True) if count})
    wanted = share * uses.total() / max(len(uses), 1)
    rows = ((repeats_of(e.truth, uses, wanted), sum(map(len, e.text.passages))) for e in job.training)
    repeats, lengths = np.fromiter(rows, np.dtype((np.int32, 2))).T
    return repeats, lengths


def repeats_of(truth: Truth, uses: Counter[str], wanted: float) -> int:
    """Enough to bring the citation's rarest term up to the uses that are wanted, within reason."""
    rarest = min((uses[key] for key in truth.terms if key in uses), default=np.inf)
    return int(np.clip(wanted / rarest, 1, _MOST_REPEATS))


def _plan(rows: Array, lengths: Array, size: int, random: np.random.Generator) -> list[Array]:
    pools = np.array_split(random.permutation(rows), -(-len(rows) // (size * _BATCHES_PER_POOL)))
    ordered = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
    firsts = random.permutation(np.arange(0, len(ordered), size))
    return [ordered[first : first + size] for first in firsts]
