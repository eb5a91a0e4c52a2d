import hashlib
import io
import json
import shutil

import numpy as np
import pytest

from probmesh.errors import ModelError
from probmesh_indexer.models import load_indexer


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
    edit_manifest(folder, weights_sha256=hashlib.sha256(buffer.getvalue()).hexdigest())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "unknown model"),
        (lambda folder: (folder / "model.json").unlink(), "is not a model"),
        (lambda folder: (folder / "model.json").write_text("{"), "is damaged"),
        (lambda folder: (folder / "weights.npz").unlink(), "cannot read"),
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


def test_a_model_states_what_it_was_trained_on(model_folder, trained):
    manifest = json.loads((model_folder / "model.json").read_text())
    provenance = manifest["provenance"]
    assert trained.label == f"builtin {manifest['weights_sha256'][:8]}"
    assert provenance["mesh_year"] == 2001
    assert provenance["training"] == {
        "files": ["a.jsonl"],
        "citations": 540,
        "left_out": {"indexed automatically": 1, "with no heading of the vocabulary": 1},
    }
    assert provenance["validation"]["citations"] == 60
    assert "\nD006801\t" in (model_folder / "validation.tsv").read_text()
