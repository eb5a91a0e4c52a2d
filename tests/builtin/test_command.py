import json
import shutil

import pytest

from tests.builtin import world


@pytest.fixture
def with_model(mesh_model, model_folder, vocabulary_file):
    return lambda *arguments: mesh_model(*arguments, "--model", model_folder, "--vocabulary", vocabulary_file)


@pytest.fixture
def train(mesh_model, vocabulary_file, tmp_path):
    def run(records, *options):
        source = world.write_citations(tmp_path / "b.jsonl", records)
        return mesh_model("train", source, "--vocabulary", vocabulary_file, *options)

    return run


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


def test_evaluate(with_model, tmp_path):
    source = world.write_citations(tmp_path / "c.jsonl", map(world.citation, range(1000, 1100)))
    figures = json.loads(with_model("evaluate", source, "--json").stdout)["figures"]
    assert [figures[form]["citations"] for form in ("headings", "pairs", "study designs")] == [100, 50, 50]
    assert all(form["f1"] > 0.9 for form in figures.values())
    assert f"{figures['major pairs']['f1']:.3f}" in with_model("evaluate", source).stdout
    assert with_model("evaluate", source, "--by-term").stdout.splitlines()[1].startswith(world.HUMANS)


def test_evaluate_needs_headings(with_model, tmp_path):
    result = with_model(
        "evaluate", world.write_citations(tmp_path / "c.jsonl", [{"pmid": "1", "title": "T"}])
    )
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no citation has headings" in result.stderr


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
