import json
import re
import shutil
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from probmesh_indexer.evaluation import retrieval
from probmesh_indexer.evaluation.baselines import JournalStatistics
from probmesh_indexer.indexer import Text
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.truth import Form, Truth
from tests.models import networks, world

NAMES = list(world.DISEASES.values())
STRATEGIES = {
    "two diseases": f"1. {NAMES[0]}/ or {NAMES[1]}/\n2. exp Animals/ not Humans/\n3. 1 not 2",
    "operations": "exp Fever/su and Humans/",
    "trials": "exp *Fever/ and randomized controlled trial.pt.",
    "animals": f"Animals/ and ({NAMES[2]}/ or {NAMES[3]}/ or {NAMES[4]}/)",
    "no matches": f"{world.DRUGS[world.UNSEEN_DRUGS[0]]}/",
    "free text": "Humans/ and ferrets.tw.",
    "letters": "letter.pt.",
}
TEST = list(map(world.citation, range(1000, 1300)))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    world.write_citations(folder / "test", TEST)
    world.write_citations(folder / "validation", map(world.citation, range(1290, 1500)))
    world.write_citations(folder / "training", map(world.citation, range(600)))
    world.write_citations(folder / "strategies", [{"name": n, "strategy": s} for n, s in STRATEGIES.items()])
    return folder


@pytest.fixture(scope="module")
def study(mesh_model, files, model_folder, neural, encoder, vocabulary_file):
    hostile = shutil.copytree(neural("chained"), files / "<img src=x> $a_$")
    return mesh_model(
        *("evaluate", files / "test", "--model", model_folder, "--model", hostile),
        *(part for name in ("strategies", "validation") for part in (f"--{name}", files / name)),
        *("--baselines", files / "training", "--baseline-encoder", encoder),
        *networks.settings(epochs=8, batch_size=16, learning_rate=1e-3, output_learning_rate=1e-2, dropout=0),
        *("--vocabulary", vocabulary_file, "--json", "--report", files / "report.html"),
    )


def test_every_method_is_measured_and_compared(study):
    report = json.loads(study.stdout)
    assert report["queries"] == list(STRATEGIES)[:4]
    assert (report["citations"], report["validation_citations"]) == (300, 200)
    methods = {(method["model"], method["logic"]): method for method in report["methods"]}
    baselines = {("logistic regression", logic) for logic in ("binary", "probabilistic", "per query")}
    assert methods.keys() >= {("model", "binary"), ("encoder", "per query"), *baselines}
    assert all(method["overall"]["F1"]["value"] > 0.5 for method in methods.values())
    assert "MAP" not in methods["model", "binary"]["overall"]
    assert sum(test["measure"] == "F1" for test in report["comparisons"]) == 8 * 7 / 2
    assert report["causes"]["model"]["f1"] > 0.9
    attached = {name: figures["critical"]["f1"] for name, figures in report["attachment"].items()}
    assert attached["model"] > 0.95 > attached["journal statistics"] > 0.5
    own = report["models"]["model"]
    assert own["pairs"]["by_subheading"]["surgery"]["true"] == sum(
        "Q000601" in str(record) for record in TEST
    )
    # Each lies under Fever and under Animals, and some under the animals that are not humans.
    animals = sum(world.HUMANS not in str(record) for record in TEST)
    assert own["figures"]["exploded headings"]["true_terms"] == 2 * len(TEST) + animals
    filters = {(row["search"], row["logic"]): row["agreement"]["true"] for row in own["filters"]}
    assert filters["not (exp Animals/ not Humans/)", "binary"] == sum(world.HUMANS in str(r) for r in TEST)
    assert filters["Randomized Controlled Trial", "binary"] == sum("Randomized" in str(r) for r in TEST)


def test_people_take_over_the_weak_terms_until_the_searches_are_right(study):
    report = json.loads(study.stdout)
    assert len(report["divisions"]) == 2
    for name, division in report["divisions"].items():
        [automatic] = (m for m in report["methods"] if (m["model"], m["logic"]) == (name, "probabilistic"))
        first, *_, last = steps = division["steps"]
        assert (first["f1"], first["manual_share"]) == (
            pytest.approx(automatic["overall"]["F1"]["value"], abs=0.002),
            0,
        )
        assert last == {"threshold": 1, "precision": 1, "recall": 1, "f1": 1, "manual_share": 1}
        assert (shares := [step["manual_share"] for step in steps]) == sorted(shares)
        assert division["enough"] == next(s for s in steps if min(s["precision"], s["recall"]) >= 0.95)


def test_nothing_is_left_out_silently(study):
    for words in ("free text is left out", "letters is left out", "1 of 5 strategies", "10 also in another"):
        assert words in study.stderr


def test_the_page_stands_alone_and_keeps_names_as_text(study, files):
    page = (files / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert len(re.findall("<img", page)) == len(re.findall('src="data:image/svg', page)) == 5
    assert all(f"Table {number})" in page for number in ("II", "IV", "2", "3"))


def test_scores_are_those_of_the_engine(mesh_model, files, model_folder, vocabulary_file, index):
    model = ["--model", model_folder, "--vocabulary", vocabulary_file]
    options = ["--strategies", index.file(STRATEGIES["two diseases"]), "--json"]
    # Without abstracts, the model is unsure enough for the sums to tell.
    records = [record | {"abstract": ""} for record in TEST]
    source = world.write_citations(index.folder / "titles", records)
    _, method = json.loads(mesh_model("evaluate", source, *model, *options).stdout)["methods"]
    index.ingest(source, *model, "--ignore-headings")
    expected = sum(index.scores(STRATEGIES["two diseases"]).values())
    matches = sum(r["mesh"][0]["id"] in list(world.DISEASES)[:2] and world.HUMANS in str(r) for r in TEST)
    assert method["by_query"]["count error"] == [pytest.approx(abs(expected / matches - 1), abs=0.003)]


def test_tables(with_model, files):
    printed = with_model("evaluate", files / "test", "--strategies", files / "strategies").stdout
    assert re.search(r"^model, probabilistic +0\.50( +[01]\.\d{3}\**){7}", printed, re.M)
    assert re.search(r"^major pairs +150 ", printed, re.M)
    assert with_model("evaluate", files / "test", "--by-term").stdout.splitlines()[1].startswith(world.HUMANS)
    assert "trained on 540 of these" in with_model("evaluate", files / "training").stderr


def test_mistakes_are_explained(with_model, files, tmp_path):
    bare = world.write_citations(tmp_path / "c.jsonl", [{"pmid": "1", "title": "T"}])
    for arguments, message in [
        ([bare], "no citation has headings"),
        ([files / "test", "--strategies", bare], "a name and a strategy"),
        ([files / "test", "--validation", files / "test"], "to choose thresholds on"),
        ([bare, "--report", bare], "one of the inputs"),
    ]:
        result = with_model("evaluate", *arguments)
        assert (result.exit_code, result.stdout) == (1, "")
        assert message in result.stderr


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), min_size=1, unique_by=lambda pair: pair[0]))
def test_measures_agree_with_their_definitions(citations):
    scores, true = np.array([s / 100 for s, _ in citations]), np.array([t for _, t in citations])
    assume(true.any())
    threshold = retrieval.best_threshold([scores], [true])
    found = retrieval.measure("", retrieval.PROBABILISTIC, [scores], [true], threshold).by_query
    ranked = true[np.argsort(-scores)][: np.count_nonzero(scores)]
    best = max(2 * ranked[:n].sum() / (n + true.sum()) for n in range(len(ranked) + 1))
    precisions = [ranked[: rank + 1].mean() for rank in np.flatnonzero(ranked)]
    expected = [best, sum(precisions) / true.sum(), ranked[:10].sum() / 10]
    assert found["F1"] + found["MAP"] + found["P@10"] == pytest.approx(expected, abs=1e-4)


def test_the_randomization_test_is_paired_and_two_sided():
    one, other = [0.9, 0.5, 0.4, 0.8, 0.3, 0.6], [0.7, 0.55, 0.1, 0.4, 0.2, 0.3]
    [test] = retrieval.compare([retrieval.Method("", "", 0, {}, {"F1": values}) for values in (one, other)])
    differences = np.subtract(one, other)
    flips = [abs(differences @ signs) >= differences.sum() - 1e-9 for signs in product((1, -1), repeat=6)]
    assert test.p == pytest.approx(np.mean(flips), abs=1e-4)


def test_journal_statistics_draw_subheadings_at_each_journals_rate():
    def example(journal, *terms):
        return Example("", Text("", journal_id=journal), Truth(frozenset(terms), frozenset(Form)))

    training = [example("A", "D1", "D1/Q1")] * 4 + [example("B", "D1")] * 3 + [example("B", "D1", "D1/Q1")]
    baseline = JournalStatistics(training)
    for journal, rate in (("A", 1), ("B", 0.25), ("unseen", 0.625)):
        drawn = baseline.attach([Text("", journal_id=journal)] * 2000, [{"D1": 1.0}] * 2000)
        assert np.mean(["D1/Q1" in terms for terms in drawn]) == pytest.approx(rate, abs=0.04)
