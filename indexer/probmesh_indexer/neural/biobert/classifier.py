"""Opens Hugging Face models. Only safetensors are read, and a model's own code never runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from probmesh.errors import ModelError
from probmesh.index.terms import parse_key
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Text

_MOST_TOKENS = 512
_MULTI_LABEL = "multi_label_classification"


@dataclass(frozen=True, slots=True)
class Classifier:
    """A network and its tokenizer."""

    network: Any
    tokenizer: Any

    @property
    def output(self) -> torch.nn.Linear:
        layers = [module for module in self.network.modules() if isinstance(module, torch.nn.Linear)]
        return [layer for layer in layers if layer.out_features == self.network.config.num_labels][-1]

    def copy(self) -> "Classifier":
        return Classifier(deepcopy(self.network), self.tokenizer)

    @contextmanager
    def headless(self) -> Iterator[torch.nn.Linear]:
        """Meanwhile the network's logits are the features that its last layer would be given."""
        layer = self.detach_output()
        try:
            yield layer[1]
        finally:
            self.network.set_submodule(*layer)

    def detach_output(self) -> tuple[str, torch.nn.Linear]:
        output = self.output
        name = next(name for name, module in self.network.named_modules() if module is output)
        self.network.set_submodule(name, torch.nn.Identity())
        return name, output

    def tokenize(self, texts: Sequence[Text]) -> list[list[int]]:
        joined = [" ".join(text.passages) for text in texts]
        return list(self.tokenizer(joined, truncation=True)["input_ids"])

    def padded(self, rows: Sequence[list[int]]) -> dict[str, torch.Tensor]:
        return dict(self.tokenizer.pad({"input_ids": list(rows)}, return_tensors="pt"))


def open_config(source: str) -> Any:
    with _opening(source):
        return AutoConfig.from_pretrained(source, trust_remote_code=False)


def label_keys(config: Any, vocabulary: Vocabulary) -> list[str]:
    """The term key for each label, or an empty one for a label that is no MeSH name or identifier."""
    labels = [str(config.id2label[place]).strip() for place in range(config.num_labels)]
    found = ([label] if parse_key(label) else vocabulary.find(label) for label in labels)
    return [headings[0] if len(headings) == 1 else "" for headings in found]


def open_classifier(source: str) -> Classifier:
    """A model that was trained for its labels."""
    config = open_config(source)
    if config.problem_type not in (None, _MULTI_LABEL):
        raise ModelError(
            f"{source} was trained for {config.problem_type}, and not for several labels at once"
        )
    classifier, untrained = _open(source, config)
    if untrained:
        raise ModelError(
            f"{source} is no standard sequence classifier: it has no weights for {', '.join(untrained[:3])}"
        )
    return classifier


def open_encoder(source: str, keys: Sequence[str], dropout: float | None) -> Classifier:
    """A pretrained encoder under a new last layer."""
    config = open_config(source)
    config.id2label, config.label2id = dict(enumerate(keys)), {key: place for place, key in enumerate(keys)}
    config.problem_type = _MULTI_LABEL
    if dropout is not None:
        config.update(
            {n: dropout for n, v in vars(config).items() if "dropout" in n and isinstance(v, float)}
        )
    classifier, _ = _open(source, config, ignore_mismatched_sizes=True)
    # BioBERT is cased, but comes without tokenizer settings, and the default would lower the case.
    if getattr(classifier.tokenizer, "do_lower_case", False) and "The" in classifier.tokenizer.get_vocab():
        return Classifier(classifier.network, _open_tokenizer(source, config, do_lower_case=False))
    return classifier


def _open(source: str, config: Any, **options: Any) -> tuple[Classifier, list[str]]:
    with _opening(source):
        network, report = AutoModelForSequenceClassification.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            **options,
        )
    return Classifier(network.eval(), _open_tokenizer(source, config)), sorted(report["missing_keys"])


def _open_tokenizer(source: str, config: Any, **options: Any) -> Any:
    with _opening(source):
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, **options)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"cannot load {source}: it has no tokenizer")
    positions = getattr(config, "max_position_embeddings", _MOST_TOKENS)
    tokenizer.model_max_length = min(tokenizer.model_max_length, positions, _MOST_TOKENS)
    return tokenizer


@contextmanager
def _opening(source: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"cannot load {source}: {error}") from error
