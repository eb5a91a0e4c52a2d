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
        usual = {"epochs": 15, "batch_size": 16, "learning_rate": 1e-3, "output_learning_rate": 1e-2}
        # An encoder that was never trained says nothing of the names.
        usual |= {"start_from_names": False, "dropout": 0}
        return ["--kind", "biobert", "--base", encoder, *settings(**usual | changes)]
    sizes = {"pieces": 1500, "embedding_size": 32, "filters": 192, "hidden_size": 128}
    sizes |= {"end_to_end_dropout": 0, "hide_metadata": 0}
    usual = {"title_pieces": 16, "abstract_pieces": 32, "batch_size": 16, "learning_rate": 1e-2, "epochs": 12}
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
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    config = getattr(transformers, f"{architecture}Config")(vocab_size=len(words), pad_token_id=0, **sizes)
    config.initializer_range = 0.1
    if labels:
        config.id2label = dict(enumerate(labels))
    kind = transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel
    kind.from_config(config).save_pretrained(folder)
    return folder


def assert_alike(some, others, tolerance):
    """A term near the floor may be in only one."""
    for one, other in zip(some, others, strict=True):
        for key in one.keys() | other.keys():
            both = key in one and key in other
            assert abs(one.get(key, 0) - other.get(key, 0)) <= tolerance + 0.03 * (not both), key
