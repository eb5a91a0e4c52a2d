import json
import math
from collections import Counter
from statistics import mean

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from probmesh.errors import ModelError
from probmesh_indexer.indexer import FLOOR, Text
from probmesh_indexer.labelled.truth import Truth
from probmesh_indexer.models import load_indexer, load_model
from probmesh_indexer.neural.biobert import engine
from probmesh_indexer.neural.biobert.classifier import open_classifier, open_encoder
from probmesh_indexer.neural.biobert.shortcuts import shorten
from probmesh_indexer.neural.biobert.training import focal_loss, repeats_of
from probmesh_indexer.neural.outputs import Outputs
from tests.models import networks, world
from tests.models.networks import TEXTS, assert_alike

LABELS = ["humans", "D000818", "Pyrexia", "No Such Heading"]


def plain_logits(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer([f"{text.title} {text.abstract}" for text in TEXTS], padding=True, return_tensors="pt")
    with torch.no_grad():
        model = AutoModelForSequenceClassification.from_pretrained(folder)
        return model(inputs["input_ids"], inputs["attention_mask"]).logits


@pytest.fixture
def full_precision(monkeypatch):
    monkeypatch.setattr(engine, "fastest_float", lambda device: torch.float32)
    monkeypatch.setattr(engine, "is_fastest_in_integers", lambda device: False)


def test_plain_transformers_loads_a_model_and_agrees_with_it(neural, full_precision):
    folder = neural("biobert")
    assert world.HUMANS in json.loads((folder / "config.json").read_text())["label2id"]
    expected = Outputs.read(folder / "outputs.json").terms(plain_logits(folder), FLOOR)
    assert_alike(load_indexer(str(folder)).predict(TEXTS), expected, 0.002)


@pytest.mark.parametrize("architecture", ["Bert", "Roberta", "Electra", "DistilBert"])
def test_a_classifier_from_elsewhere_is_read_by_its_labels(tmp_path, architecture, full_precision):
    networks.write_encoder(tmp_path, LABELS, architecture)
    warnings = []
    found = load_model(str(tmp_path), world.VOCABULARY, warnings.append).indexer.predict(TEXTS)
    keys = (world.HUMANS, world.ANIMALS, world.FEVERS)
    assert_alike(
        found, [dict(zip(keys, row, strict=False)) for row in plain_logits(tmp_path).sigmoid()], 2e-3
    )
    assert "No Such Heading" in warnings[0]
    assert "To calibrate them" in warnings[1]


@pytest.mark.parametrize("in_integers", [False, True])
def test_the_shortcuts_keep_the_logits_of_a_padded_batch(neural, in_integers):
    if in_integers and "fbgemm" not in torch.backends.quantized.supported_engines:
        pytest.skip("only x86 processors use integers")
    classifier = open_classifier(str(neural("biobert")))
    batch = classifier.padded(classifier.tokenize([Text("ferrets"), *TEXTS]))
    with torch.no_grad():
        expected = classifier.network(**batch).logits
        shorten(classifier.network, in_integers=in_integers)
        error = (classifier.network(**batch).logits - expected).abs()
    assert 0 < error.mean() < expected.std() * (0.05 if in_integers else 1e-4)


def test_a_classifier_from_elsewhere_can_be_calibrated_unchanged(train, tmp_path):
    base = networks.write_encoder(tmp_path / "base", LABELS)
    options = ["--kind", "biobert", "--base", base, "--set", "epochs=0", "--output", tmp_path / "model"]
    assert train(map(world.citation, range(1000)), *options).exit_code == 0
    assert torch.equal(plain_logits(base), plain_logits(tmp_path / "model"))
    predictions = load_indexer(str(tmp_path / "model")).predict(TEXTS)
    before = plain_logits(base).sigmoid()[:, 2].mean()
    after = mean(t.get(world.FEVERS, 0) for t in predictions)
    # No citation has this heading.
    assert after < before / 2


def pickled(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def configured(**changes):
    def change(folder):
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))
        (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (pickled, "safetensors"),
        (configured(model_type="own", auto_map={"AutoConfig": "own.Config"}), "cannot load"),
        (configured(problem_type="single_label_classification"), "not for several labels"),
        (configured(id2label={"0": "spam", "1": "ham"}), "no MeSH names"),
        (configured(num_hidden_layers=3), "no weights for"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"x" * 20), "cannot load"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
    ],
)
def test_an_unsafe_or_unusable_classifier_is_refused(tmp_path, damage, message):
    damage(networks.write_encoder(tmp_path, LABELS))
    with pytest.raises(ModelError, match=message):
        load_indexer(str(tmp_path), world.VOCABULARY)
    assert not (tmp_path / "ran").exists()


def test_a_cased_encoder_without_tokenizer_settings_keeps_its_case(tmp_path):
    networks.write_encoder(tmp_path)
    for path in tmp_path.glob("tokenizer*"):
        path.unlink()
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nThe\nthe\nAIDS\naids\n")
    assert open_encoder(str(tmp_path), LABELS, None).tokenizer.tokenize("AIDS aids") == ["AIDS", "aids"]


@given(st.floats(-20, 20), st.booleans(), st.sampled_from([0, 0.5, 2]), st.floats(0.1, 0.9))
def test_focal_loss_is_the_papers(logit, true, gamma, alpha):
    right = 1 / (1 + math.exp(-logit if true else logit))
    expected = -(alpha if true else 1 - alpha) * (1 - right) ** gamma * math.log(right)
    found = focal_loss(torch.tensor(logit), torch.tensor(true), gamma, alpha)
    assert float(found) == pytest.approx(expected, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize(("terms", "repeats"), [("a", 1), ("ab", 2), ("abc", 3), ("z", 1)])
def test_a_citation_is_repeated_for_its_rarest_term(terms, repeats):
    assert repeats_of(Truth(frozenset(terms), frozenset()), Counter(a=100, b=5, c=1), wanted=10) == repeats


def test_the_papers_configuration_trains_an_encoder_of_bioberts_size(train, tmp_path):
    options = ["--kind", "biobert", "--base", "google-bert/bert-base-cased", "--output", tmp_path / "model"]
    result = train(map(world.citation, range(50)), *options, "--set", "epochs=2")
    assert result.exit_code == 0, result.output
    losses = [
        float(line.split("loss ")[1].split(",")[0]) for line in result.stderr.splitlines() if "loss" in line
    ]
    assert len(losses) == 2
    assert losses[-1] < losses[0]
    config = json.loads((tmp_path / "model" / "config.json").read_text())
    assert (config["num_hidden_layers"], config["hidden_size"]) == (12, 768)
