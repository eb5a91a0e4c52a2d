import hashlib
import io
import json
import re
import shutil

import numpy as np
import pytest

from probmesh.errors import ModelError
from probmesh_indexer.models import load_indexer, load_model
from tests.models import world


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def plant_pickle(folder):
    with np.load(folder / "weights.npz") as arrays:
        changed = {**arrays, "model.proposer.thesaurus.ids": np.array([{"any": "object"}])}
    buffer = io.BytesIO()
    np.savez(buffer, **changed)
    (folder / "weights.npz").write_bytes(buffer.getvalue())
    edit_manifest(folder, sha256={"weights.npz": hashlib.sha256(buffer.getvalue()).hexdigest()})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "unknown model"),
        (lambda folder: (folder / "model.json").unlink(), "is not a model"),
        (lambda folder: (folder / "model.json").write_text("{"), "is damaged"),
        (lambda folder: (folder / "weights.npz").unlink(), "weights.npz is missing"),
        (lambda folder: (folder / "weights.npz").write_bytes(b"PK"), "checksum"),
        (lambda folder: edit_manifest(folder, format_version=99, provenance=None), "upgrade probmesh"),
        (lambda folder: edit_manifest(folder, kind="oracle"), "of the kind 'oracle'"),
        (plant_pickle, "is damaged"),
    ],
)
def test_an_unusable_folder_is_explained(folder, damage, message):
    damage(folder)
    with pytest.raises(ModelError, match=message):
        load_indexer(str(folder))


def test_a_model_states_what_it_was_trained_on(model_folder):
    manifest = json.loads((model_folder / "model.json").read_text())
    provenance = manifest["provenance"]
    assert re.fullmatch("builtin [0-9a-f]{8}", load_model(str(model_folder)).label)
    assert provenance["mesh_year"] == 2001
    assert provenance["training"] == {
        "files": ["a.jsonl"],
        "citations": 540,
        "left_out": {"indexed automatically": 1, "with no heading of the vocabulary": 1},
    }
    assert provenance["validation"]["citations"] == 60
    figures = {
        row.split("\t")[0]: row.split("\t")
        for row in load_model(str(model_folder)).term_figures().splitlines()
    }
    assert float(figures[world.HUMANS][5]) > 0.9
    assert figures[f"+{world.ANIMALS}"][1:6] == ["60", "60", "1.0", "1.0", "1.0"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("biobert", "mesh-model train --kind biobert"), ("", "unknown model"), ("mine/typo", "unknown model")],
)
def test_a_name_that_is_no_model_is_explained(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    with pytest.raises(ModelError, match=message):
        load_indexer(name)
