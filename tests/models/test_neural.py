"""What holds for every neural indexer."""

import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from probmesh.index.terms import parse_key
from probmesh_indexer.indexer import CEILING, FLOOR, Text
from probmesh_indexer.labelled.truth import Form, Truth
from probmesh_indexer.models import load_indexer, load_model
from probmesh_indexer.neural import loop
from probmesh_indexer.neural.calibration import Curve
from probmesh_indexer.neural.outputs import Outputs
from tests.models import networks, world
from tests.models.networks import KINDS, RECORDS, TEXTS, assert_alike

COMMAND = Path(sys.executable).with_name("mesh-model")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def assert_learnt(indexer):
    right = [
        (terms.get(heading["id"], 0) > 0.5)
        for record, terms in zip(RECORDS, indexer.predict(TEXTS), strict=True)
        for heading in (record["mesh"][0], record["mesh"][2])
    ]
    assert np.mean(right) > 0.75


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_and_says_from_what(neural, kind):
    assert_learnt(load_indexer(str(neural(kind))))
    provenance = json.loads((neural(kind) / "model.json").read_text())["provenance"]
    assert (provenance["mesh_year"], provenance["training"]["citations"]) == (2001, 540)
    assert str(neural(kind).parents[1]) not in json.dumps(provenance)
    assert f"\n{world.HUMANS}\t" in (neural(kind) / "validation.tsv").read_text()


def test_what_a_source_did_not_record_is_no_negative():
    outputs = Outputs.of([world.HUMANS, world.RANDOMIZED_TRIAL], Counter(), world.VOCABULARY)
    truths = [Truth(frozenset({world.HUMANS}), frozenset(forms)) for forms in ([Form.HEADING], Form)]
    targets = outputs.targets(truths)
    assert targets["true"].tolist() == [[True, False]] * 2
    assert targets["known"].tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize("kind", KINDS)
def test_predictions_keep_their_promises(neural, kind):
    indexer = load_indexer(str(neural(kind)))
    odd = [Text(""), Text("\0 İ 中文", "x " * 10**6, "no such journal", 1, 10**12), Text("[SEP]")]
    together = indexer.predict([*TEXTS, *odd])
    assert_alike(together, [indexer.predict([text])[0] for text in (*TEXTS, *odd)], 0.1)
    assert indexer.predict([]) == []
    for terms in together:
        for key, probability in terms.items():
            heading, aspect = parse_key(key)
            assert FLOOR <= probability <= min(CEILING, terms[heading])
            assert aspect.qualifier in ("", *world.VOCABULARY.qualifiers(heading))


@pytest.mark.parametrize("kind", KINDS)
def test_another_vocabulary_decides_the_headings_and_pairs(neural, kind):
    kept = [replace(d, qualifiers=(world.SURGERY,)) for d in world.DESCRIPTORS if d.id in world.DISEASES]
    predictions = load_indexer(str(neural(kind)), world.vocabulary_of(kept)).predict(TEXTS)
    keys = {parse_key(key) for terms in predictions for key in terms}
    assert {heading for heading, _ in keys} <= set(world.DISEASES)
    assert {aspect.qualifier for _, aspect in keys} == {"", *[world.SURGERY] * (kind != "biobert")}


@pytest.mark.parametrize("kind", ["biobert", "chained"])
def test_a_resumed_run_equals_one_that_never_stopped(train, encoder, kind, tmp_path, monkeypatch):
    records = list(map(world.citation, range(200)))
    options = networks.small(kind, encoder, epochs=2, batch_size=8, checkpoint_minutes=0)
    steps, step, stop_at = count(), loop._Run._step, None

    def counted(run, rows):
        if next(steps) == stop_at:
            raise KeyboardInterrupt
        return step(run, rows)

    monkeypatch.setattr(loop._Run, "_step", counted)
    train(records, "--output", tmp_path / "whole", *options)
    whole, steps, stop_at = next(steps), count(), 35
    assert train(records, "--output", tmp_path / "model", *options).exit_code == 1
    assert train(records, "--output", tmp_path / "model", *options).exit_code == 0
    assert next(steps) <= whole + 10
    assert_alike(*(load_indexer(str(tmp_path / name)).predict(TEXTS) for name in ("whole", "model")), 0.002)


def train_launched(processes, kind, encoder, vocabulary_file, folder):
    source = world.write_citations(folder / "a.jsonl", map(world.citation, range(600)))
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    arguments = [source, "--vocabulary", vocabulary_file, "--output", folder / "model"]
    command = [*launcher, "--nproc-per-node", processes, "--no-python", COMMAND, "train", *arguments]
    options = networks.small(kind, encoder, batch_size=8)
    result = subprocess.run(list(map(str, command + options)), capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Saved the model") == 1
    assert_learnt(load_indexer(str(folder / "model")))


def test_two_processes_train_one_model(encoder, vocabulary_file, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    train_launched(2, "chained", encoder, vocabulary_file, tmp_path)


@pytest.mark.cuda
@needs_gpu
@pytest.mark.parametrize("kind", KINDS)
def test_all_gpus_train_a_model_that_a_processor_agrees_with(kind, encoder, vocabulary_file, tmp_path):
    train_launched("gpu", kind, encoder, vocabulary_file, tmp_path)
    torch.cuda.reset_peak_memory_stats()
    on_gpu = load_indexer(str(tmp_path / "model")).predict(TEXTS)
    assert torch.cuda.max_memory_allocated() > 0
    command = [
        COMMAND,
        "predict",
        world.write_citations(tmp_path / "c", RECORDS),
        "--model",
        tmp_path / "model",
    ]
    printed = subprocess.check_output(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert_alike(on_gpu, [json.loads(line)["terms"] for line in printed.splitlines()], 0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_ingest_fills_in_the_forms_that_a_model_lacks(neural, kind, index):
    record = {
        "pmid": "1",
        "title": "Metformin for asthma",
        "abstract": "Metformin relieved asthma in patients.",
    }
    index.load([record], "--model", neural(kind))
    [own] = load_indexer(str(neural(kind))).predict([Text(record["title"], record["abstract"])])
    assert index.scores("Humans/") == {"1": pytest.approx(own[world.HUMANS], abs=0.002)}
    assert index.scores("*Asthma/dt")["1"] > 0.3
    with index.open().search("Humans/") as search:
        [label] = search.index_contents()["model"]
    assert label == f"{load_model(str(neural(kind))).label} with {load_model().label}"


def test_a_plain_install_says_which_extra_is_needed(neural):
    program = "import sys; sys.modules['torch'] = None; from probmesh_indexer.cli.model import main; main()"
    command = [sys.executable, "-c", program, "predict", neural("chained").with_name("a.jsonl")]
    assert subprocess.run([*command, "--workers", "1"], capture_output=True).returncode == 0
    result = subprocess.run([*command, "--model", neural("chained")], capture_output=True, text=True)
    assert result.stderr == "Error: a cnn model needs torch: install probmesh with its `neural` extra\n"


@settings(max_examples=15)
@given(st.floats(0.5, 4), st.floats(-2, 2), st.floats(-1, 1))
def test_a_curve_recovers_the_true_probabilities(slope, shift, by_uses):
    random = np.random.default_rng(0)
    logits, uses = random.normal(-1, 1.5, 30_000), random.choice([0, 10, 1000], 30_000)
    chances = expit(slope * logits + shift + by_uses * np.log1p(uses) / 5)
    curve = Curve.fit(logits, uses, random.random(len(chances)) < chances)
    assert np.abs(curve.probabilities(logits, uses) - chances).mean() < 0.015
