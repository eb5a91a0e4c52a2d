import json
import shutil

import numpy as np
import pytest

from probmesh_indexer.indexer import Text
from probmesh_indexer.models import load_indexer
from tests.models import networks, world

SECRET = world.FEVERS


def with_secret(number):
    """The base model has never seen Fever assigned, and its cue is not its name."""
    record = world.citation(number)
    if "Resection" in record["abstract"]:
        record["mesh"].append(
            {"id": SECRET, "major": False, "qualifiers": []} if number % 2 else {"id": SECRET}
        )
    return record


def test_a_stack_learns_what_only_a_member_knows(train, model_folder, trained, tmp_path):
    member, stack = tmp_path / "member", tmp_path / "stack"
    train(map(with_secret, range(400, 900)), "--output", member, *networks.small("chained", None))
    options = ["--kind", "stack", "--base", model_folder, "--member", member, "--output", stack]
    result = train(map(with_secret, range(1300)), *options)
    assert result.exit_code == 0, result.output
    provenance = json.loads((stack / "model.json").read_text())["provenance"]
    seen = provenance["training"]["left_out"]["that a model of the stack was trained on"]
    assert 780 < seen < 900
    assert provenance["settings"]["members"] == ["member"]

    shutil.rmtree(member)
    texts = [Text(r["title"], r["abstract"]) for r in map(world.citation, range(2000, 2060))]
    operated = np.array(["Resection" in text.abstract for text in texts])
    joined = load_indexer(str(stack)).predict(texts)
    before, after = (
        np.array([t.get(SECRET, 0) for t in found]) for found in (trained.predict(texts), joined)
    )
    assert before[operated].mean() < 0.1
    assert after[operated].mean() > 0.7 > 0.1 > after[~operated].mean()
    assert all(any(key.startswith("*") and "/" in key for key in terms) for terms in joined)


@pytest.mark.parametrize("swapped", ["--base", "--member"])
def test_parts_of_the_wrong_kind_are_refused(train, model_folder, neural, tmp_path, swapped):
    part = neural("chained") if swapped == "--base" else model_folder
    options = ["--kind", "stack", "--base", part, "--member", part, "--output", tmp_path / "stack"]
    result = train(map(world.citation, range(1000, 1100)), *options)
    assert result.exit_code == 1
    assert f"{swapped.lstrip('-')} of a stack must be" in result.stderr
