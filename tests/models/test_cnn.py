import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.evaluation.subheadings import CRITICAL
from probmesh_indexer.indexer import Text
from probmesh_indexer.models import load_indexer
from probmesh_indexer.neural.cnn.inputs import Inputs, Metadata, learn_pieces
from probmesh_indexer.neural.cnn.network import Network
from probmesh_indexer.neural.cnn.training import Learner
from probmesh_indexer.settings import Cnn
from tests.models import networks, world
from tests.models.networks import RECORDS, TEXTS

HEADINGS, CRITICAL_PAIRS = 29_351, 122_542


@pytest.fixture(scope="module")
def inputs():
    return Inputs(learn_pieces(TEXTS, 500), Metadata(["J1", "J2"], 1970), Cnn())


def test_inputs_are_as_in_the_paper(inputs):
    texts = [Text("FEVER", "", "J2", 1904, 1966), Text("fever", "a " * 999, "J9", 1800, 2030), Text("")]
    found = inputs.of(texts)
    assert (found["titles"].shape, found["abstracts"].shape) == ((3, 64), (3, 448))
    assert torch.equal(found["titles"][0], found["titles"][1])
    assert found["journals"].tolist() == [2, 0, 0]
    published, indexed = found["years"].split([69, 6], dim=1)
    assert published[0, :4].tolist() == [1, 1, 1, 0]
    assert (published.sum(dim=1).tolist(), indexed.sum(dim=1).tolist()) == ([3, 1, 0], [2, 6, 0])


@pytest.mark.parametrize(
    ("outputs", "dropout", "headings"),
    [(HEADINGS, 0.05, 0), (len(QUALIFIERS), 0.5, HEADINGS), (HEADINGS + CRITICAL_PAIRS, 0.25, 0)],
    ids=["headings", "subheadings", "end to end"],
)
def test_the_papers_full_size_networks_take_training_steps(inputs, outputs, dropout, headings):
    settings = Cnn()
    torch.manual_seed(0)
    full = SimpleNamespace(pieces=range(settings.pieces), metadata=inputs.metadata)
    learner = Learner(Network(full, settings, outputs, dropout, headings), settings.hide_metadata)
    assert learner.network.pieces.weight.shape == (64_000, 300)
    assert learner.network.hidden.weight.shape == (2048, 351 + 1755 + 50 + 75)
    batch = inputs.of(TEXTS[:8]) | (
        {"owners": torch.arange(8), "headings": torch.arange(8)} if headings else {}
    )
    true = torch.rand(8, outputs) < 0.01
    optimizer, losses = torch.optim.Adam(learner.parameters(), settings.learning_rate, fused=True), []
    for _ in range(3):
        losses.append(learner(true, torch.ones_like(true), **batch))
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("method", ["chained", "end-to-end"])
def test_the_default_settings_train(train, tmp_path, method):
    options = ["--kind", "cnn", "--output", tmp_path / "model", *networks.settings(method=method, epochs=1)]
    result = train(map(world.citation, range(60)), *options)
    assert result.exit_code == 0
    assert (
        re.findall(r"^(\w+), epoch", result.stderr, re.M)
        == ["headings", "subheadings"][: 1 + (method == "chained")]
    )


def test_training_stops_after_two_flat_epochs(train, tmp_path):
    options = networks.small("end-to-end", None, epochs=500)
    log = train(map(world.citation, range(200)), "--output", tmp_path / "model", *options).stderr
    scores = np.array(re.findall(r"validation micro-F1 ([\d.]+)", log), float)
    flat = "".join("-" if gain <= 0.001 else "+" for gain in scores[1:] - np.maximum.accumulate(scores)[:-1])
    assert flat.index("--") == len(flat) - 2


@pytest.mark.parametrize("method", ["chained", "end-to-end"])
def test_subheadings_follow_the_text(neural, method):
    pairs = zip(RECORDS, load_indexer(str(neural(method))).predict(TEXTS), strict=True)
    surgery = np.array([terms.get(f"{r['mesh'][0]['id']}/{world.SURGERY}", 0) for r, terms in pairs])
    operated = np.array(["Resection" in text.abstract for text in TEXTS])
    assert surgery[operated].mean() > 1.5 * surgery[~operated].mean()


def test_the_chain_encodes_a_text_once_for_all_its_headings(neural, monkeypatch):
    indexer, encoded, encode = load_indexer(str(neural("chained"))), [], Network.encode

    def counting(network, **batch):
        encoded.append(len(batch["titles"]))
        return encode(network, **batch)

    monkeypatch.setattr(Network, "encode", counting)
    [terms] = indexer.attach(TEXTS[:1], [dict.fromkeys(world.DISEASES, 1.0)])
    assert {key.partition("/")[0] for key in terms if "/" in key} == set(world.DISEASES)
    assert encoded == [1]


def test_all_subheadings_are_covered_and_17_are_critical():
    assert (len(QUALIFIERS), len(CRITICAL)) == (76, 17)
