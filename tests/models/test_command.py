import json
import shutil
from unittest.mock import Mock

import pytest

from probmesh_indexer.builtin import training
from probmesh_indexer.indexer import Text
from probmesh_indexer.models import load_model
from tests.models import world


def test_predict_ignores_a_citations_own_terms_and_reports_rejects(with_model, tmp_path):
    indexed = world.citation(1001)
    bare = {"id": "x", "title": indexed["title"], "abstract": indexed["abstract"], "terms": {"D1": 1}}
    result = with_model(
        "predict", world.write_citations(tmp_path / "c.jsonl", [indexed, {"pmid": "2"}, bare])
    )
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["pmid"], second["pmid"]) == ("1001", "x")
    assert first["terms"] == second["terms"]
    assert first["terms"][indexed["mesh"][0]["id"]] > 0.5
    assert result.exit_code == 1
    assert "c.jsonl, line 2" in result.stderr


def test_workers_print_what_one_process_does(with_model, tmp_path):
    source = world.write_citations(tmp_path / "c.jsonl", map(world.citation, range(800)))
    alone, together = (with_model("predict", source, "--workers", count).stdout for count in (1, 2))
    assert alone == together
    assert [json.loads(line)["pmid"] for line in alone.splitlines()] == list(map(str, range(800)))


def test_training_on_headings_alone_is_repeatable_and_predicts_no_other_form(
    train, mesh_model, vocabulary_file, model_folder, tmp_path
):
    records = [world.citation(number) for number in range(0, 200, 2)]
    validation = world.write_citations(tmp_path / "v.jsonl", records[:10])
    earlier = shutil.copytree(model_folder, tmp_path / "earlier")
    for output, order in ((earlier, records), (tmp_path / "new" / "model", records[::-1])):
        result = train(order, "--output", output, "--validation", validation, "--max-citations", 70)
        assert result.exit_code == 0
        assert "Training on 70 citations, and validating on 10" in result.stderr
    assert (earlier / "weights.npz").read_bytes() == (output / "weights.npz").read_bytes()
    assert not list(tmp_path.glob(".*"))
    printed = mesh_model("predict", validation, "--model", output, "--vocabulary", vocabulary_file).stdout
    assert world.HUMANS in printed
    assert not {"*", "/"} & set(printed)


def test_train_leaves_other_folders_alone(train, model_folder, tmp_path):
    output = shutil.copytree(model_folder, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    for taken in (output, output / "notes.txt"):
        result = train(map(world.citation, range(60)), "--output", taken)
        assert result.exit_code == 1
        assert "something other than a model" in result.stderr
    assert "cannot write" in train([], "--output", output / "notes.txt" / "model").stderr
    assert (output / "notes.txt").read_text() == "mine"


def test_train_says_why_it_has_too_few_citations(train, tmp_path):
    records = [{**world.citation(number), "indexing_method": "Automated"} for number in range(60)]
    result = train(records, "--output", tmp_path / "model")
    assert result.exit_code == 1
    assert "60 indexed automatically" in result.stderr
    assert not (tmp_path / "model").exists()
    assert train(records, "--output", tmp_path / "model", "--include-automated").exit_code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "epochs=2"], "a builtin model takes no epochs"),
        (["--kind", "cnn", "--base", "x"], "a cnn model takes no --base"),
        (["--kind", "cnn", "--set", "epochs"], "NAME=VALUE"),
        (["--kind", "cnn", "--set", "method=sideways"], "method"),
        (["--max-citations", 3], ">= 50"),
        (["--kind", "stack"], "give --member"),
        (["--kind", "stack", "--member", "nowhere"], "nowhere is not one"),
    ],
)
def test_train_explains_wrong_settings(train, tmp_path, options, message):
    result = train(map(world.citation, range(60)), "--output", tmp_path / "model", *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(tmp_path.glob("model*"))


def test_an_interrupted_run_goes_on_where_it_stopped(train, tmp_path, monkeypatch):
    records = list(map(world.citation, range(80)))
    train(records, "--output", tmp_path / "whole")
    with monkeypatch.context() as patch:
        patch.setattr(training, "fit_ranker", Mock(side_effect=KeyboardInterrupt))
        assert train(records, "--output", tmp_path / "model").exit_code == 1
    assert "other files or settings" in train(records[1:], "--output", tmp_path / "model").stderr
    monkeypatch.setattr(training, "fit_label_tree", Mock(side_effect=AssertionError("fitted again")))
    assert "Going on from the checkpoint" in train(records, "--output", tmp_path / "model").stderr
    assert load_model(str(tmp_path / "model")).label == load_model(str(tmp_path / "whole")).label
    assert not (tmp_path / "model.checkpoint").exists()


def test_a_folder_with_the_checkpoints_name_is_left_alone(train, tmp_path):
    (tmp_path / "model.checkpoint").mkdir()
    (tmp_path / "model.checkpoint" / "notes.txt").write_text("mine")
    assert "is no checkpoint" in train(map(world.citation, range(60)), "--output", tmp_path / "model").stderr
    assert (tmp_path / "model.checkpoint" / "notes.txt").exists()


def test_answers_teach_the_next_model_and_never_measure_it(
    mesh_model, train, index, model_folder, vocabulary_file, tmp_path
):
    drug, title = world.UNSEEN_DRUGS[0], "Quibbles in ferrets"
    unindexed = [{"pmid": str(n), "title": f"{title} {n}"} for n in range(5000, 5040)]
    index.load(unindexed, "--model", model_folder, "--vocabulary", vocabulary_file)
    sheet = index.file(
        "pmid,term,answer\n" + "".join(f"{record['pmid']},{drug},yes\n" for record in unindexed)
    )
    assert mesh_model("review", "apply", sheet, *index.options).exit_code == 0
    reviewed = list(
        map(json.loads, mesh_model("review", "export", "--citations", *index.options).stdout.splitlines())
    )
    assert train([*map(world.citation, range(200)), *reviewed], "--output", tmp_path / "next").exit_code == 0
    before, after = (
        load_model(str(own)).indexer.predict([Text(title)])[0] for own in (model_folder, tmp_path / "next")
    )
    assert before.get(drug, 0) < 0.1 < 0.5 < after[drug]
    assert f"\n{drug}\t" not in (tmp_path / "next" / "validation.tsv").read_text()
