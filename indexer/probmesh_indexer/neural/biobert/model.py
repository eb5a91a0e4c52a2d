"""A Hugging Face classifier behind the Indexer interface."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from probmesh.errors import ModelError
from probmesh.iteration import batches
from probmesh.vocabulary import Vocabulary, packaged_vocabulary
from probmesh_indexer.indexer import FLOOR, Prediction, Text
from probmesh_indexer.neural.biobert.classifier import Classifier, label_keys, open_classifier, open_config
from probmesh_indexer.neural.biobert.engine import Engine
from probmesh_indexer.neural.outputs import Outputs

OUTPUTS = "outputs.json"
_BATCH = 256


class EncoderIndexer:
    def __init__(self, classifier: Classifier, outputs: Outputs) -> None:
        self._engine, self._outputs = Engine(classifier), outputs

    def covers(self, key: str) -> bool:
        return key in self._outputs.positions

    def predict(self, texts: Sequence[Text], floor: float = FLOOR) -> list[Prediction]:
        logits = map(self._engine.logits, batches(texts, _BATCH))
        return [terms for batch in logits for terms in self._outputs.terms(batch, floor)]


def load(folder: Path, vocabulary: Vocabulary | None) -> EncoderIndexer:
    return EncoderIndexer(open_classifier(str(folder)), Outputs.read(folder / OUTPUTS).within(vocabulary))


def load_foreign(source: str, vocabulary: Vocabulary | None) -> tuple[EncoderIndexer, str, list[str]]:
    """A classifier that was trained elsewhere, a digest of it, and its labels that the vocabulary lacks."""
    config, vocabulary = open_config(source), vocabulary or packaged_vocabulary()
    outputs = Outputs.of(label_keys(config, vocabulary), Counter(), vocabulary).within(vocabulary)
    if not outputs.positions:
        raise ModelError(
            f"the labels of {source}, such as {config.id2label[0]!r}, are no MeSH names or identifiers. "
            f"If it is an encoder, train it: mesh-model train --kind biobert --base {source}"
        )
    unknown = [config.id2label[place] for place, key in enumerate(outputs.keys) if not key]
    classifier = open_classifier(source)
    digest = sha256(classifier.output.weight.detach().numpy().tobytes()).hexdigest()[:8]
    return EncoderIndexer(classifier, outputs), digest, unknown
