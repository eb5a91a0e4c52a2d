"""Networks small enough to learn the invented world in seconds."""

import re

from probmesh_indexer.indexer import Text
from tests.models import world

KINDS = ("biobert", "chained", "end-to-end")
RECORDS = list(map(world.citation, range(1001, 1081, 2)))
TEXTS = [Text(record["title"], record["abstract"]) for record in RECORDS]


def settings(**values):
    return [part for name, value in values.items() for part in ("--set", f"{name}={value}")]


def small(kind, encoder, **changes):
    if kind == "biobert":
        usual = {"epochs": 10, "batch_size": 16, "learning_rate": 3e-3, "output_learning_rate": 2e-2}
        return ["--kind", "biobert", "--base", encoder, *settings(**usual | changes)]
    sizes = {"pieces": 1500, "embedding_size": 32, "filters": 96, "hidden_size": 128}
    usual = {"title_pieces": 16, "abstract_pieces": 32, "batch_size": 16, "learning_rate": 5e-3, "epochs": 8}
    return ["--kind", "cnn", *settings(method=kind, **sizes | usual | changes)]


def write_encoder(folder, labels=None, architecture="Bert"):
    """An untrained encoder that knows the world's words, or with `labels` a classifier."""
    import torch
    import transformers

    text = " ".join(f"{r['title']} {r['abstract']}" for r in map(world.citation, range(1100)))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+", text.lower())))]
    transformers.BertTokenizer(vocab={word: place for place, word in enumerate(words)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = getattr(transformers, f"{architecture}Config")(vocab_size=len(words), pad_token_id=0, **sizes)
    if labels:
        config.id2label, config.initializer_range = dict(enumerate(labels)), 0.2
    kind = transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel
    kind.from_config(config).save_pretrained(folder)
    return folder


def assert_alike(some, others, tolerance):
    """A term near the floor may be in only one."""
    for one, other in zip(some, others, strict=True):
        for key in one.keys() | other.keys():
            both = key in one and key in other
            assert abs(one.get(key, 0) - other.get(key, 0)) <= tolerance + 0.03 * (not both), key
