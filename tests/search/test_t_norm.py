"""The engine's scores against NumPy."""

from random import Random

import numpy as np
import pytest

import probmesh
from probmesh.strategy.reading import read_strategy
from tests.support.records import predicted
from tests.support.trees import as_tree, random_tree, t_norm, written

CITATIONS = 300
TOLERANCE = 0.002


@pytest.fixture(scope="module")
def headings(vocabulary):
    return Random(1).sample([h for h in vocabulary.ids if not vocabulary.is_publication_type(h)], 320)


@pytest.fixture(scope="module")
def columns(headings):
    """Absent, certain, nearly certain and uncertain terms. No citation has the last heading."""
    random = np.random.default_rng(2)
    kinds = random.choice(4, (len(headings), CITATIONS), p=[0.55, 0.12, 0.05, 0.28])
    values = np.choose(kinds, [0, 1, 0.999, random.uniform(0.01, 0.99, kinds.shape)])
    values[24:] *= random.random((len(headings) - 24, CITATIONS)) < 0.01
    values[23] = 0
    return dict(zip(headings, values, strict=True))


@pytest.fixture(scope="module")
def index(new_index, columns):
    return new_index().load(
        {
            "pmid": str(row),
            "title": "Untitled",
            "terms": {h: float(p[row]) for h, p in columns.items() if p[row]},
        }
        for row in range(CITATIONS)
    )


def engine_scores(connection, index, clause):
    reply = connection.client.search(index=index.name, query=clause, size=CITATIONS, source=False)
    scores = np.zeros(CITATIONS)
    for hit in reply["hits"]["hits"]:
        assert hit["_score"] > 0
        scores[int(hit["_id"])] = hit["_score"]
    return scores


def assert_agrees(scores, tree, columns):
    expected = t_norm(tree, columns.__getitem__)[0] + np.zeros(CITATIONS)
    assert np.array_equal(scores > 0, expected > 0)
    assert np.abs(scores - expected).max() < TOLERANCE


@pytest.mark.parametrize("leaf", ["{}/", "{}[mh:noexp]"])
def test_trees_without_repeats_score_as_the_literal_t_norm(connection, index, headings, columns, leaf):
    random = Random(leaf)
    for _ in range(150):
        tree = random_tree(random, random.sample(headings[:24], random.randint(1, 14)))
        assert_agrees(
            engine_scores(connection, index, probmesh.translate(written(tree, leaf))), tree, columns
        )


@pytest.mark.filterwarnings("ignore:no citation can satisfy")
def test_trees_with_repeats_score_as_the_t_norm_of_their_rewrite(
    connection, index, headings, columns, vocabulary
):
    random = Random(3)
    for _ in range(200):
        tree = random_tree(random, random.choices(headings[18:24], k=random.randint(2, 14)))
        scores = engine_scores(connection, index, probmesh.translate(written(tree)))
        assert_agrees(scores, as_tree(read_strategy(written(tree), vocabulary).node, vocabulary), columns)
        binary = t_norm(tree, lambda heading: 1.0 * (columns[heading] >= 0.5))[0] > 0
        assert np.array_equal(
            engine_scores(connection, index, probmesh.translate(written(tree), logic="binary")) > 0, binary
        )
        assert np.all(scores[binary] > 0)


def test_a_long_or(connection, index, headings, columns):
    tree = ("or", *headings[20:])
    assert_agrees(engine_scores(connection, index, probmesh.translate(written(tree))), tree, columns)


def test_a_thousand_different_queries_compile_no_further_script(connection, index, headings):
    def compilations():
        nodes = connection.client.nodes.stats(metric="script")["nodes"].values()
        return max(node["script"]["compilations"] for node in nodes)

    random, before = Random(4), compilations()
    strategies = {written(random_tree(random, random.sample(headings[:24], 6))) for _ in range(1010)}
    counts = [
        connection.client.count(index=index.name, query=probmesh.translate(s))["count"] for s in strategies
    ]
    assert len(counts) >= 1000
    assert len(set(counts)) > 50
    assert compilations() - before <= 3


def test_the_clause_cuts_when_it_is_used_as_a_filter(connection, index, headings, columns):
    clause = probmesh.translate(f"{headings[0]}/ not {headings[1]}/", min_probability=0.3)
    count = connection.client.count(index=index.name, query={"bool": {"filter": [clause]}})["count"]
    assert 0 < count == np.sum(columns[headings[0]] * (1 - columns[headings[1]]) >= 0.3)


@pytest.fixture(scope="module")
def one_citation(new_index):
    terms = {"Animals": 0.9, "Humans": 0.9, "Mice": 0.5, "Asthma": 0.6, "Asthma/dt": 0.3, "*Asthma": 0.4}
    return new_index().load(
        [predicted(1, terms | {"Lung Neoplasms": 0.5, "Pneumonia": 0.2, "Child": 0.00001})]
    )


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("Animals/ not (Animals/ and Humans/)", 0.09),
        ("exp Animals/ not Humans/", (1 - 0.1 * 0.5) * 0.1),
        ("exp Animals/ not (exp Animals/ and Humans/)", (1 - 0.1 * 0.5) * 0.1),
        ("exp Mammals/ not Humans/", 0.5 * 0.1),
        ("exp Neoplasms/ or exp Lung Diseases/", 1 - 0.5 * 0.4 * 0.8),
        ("exp Lung Diseases/ and Pneumonia/", 0.2),
        ("Asthma/ or Asthma/dt or *Asthma/", 0.6),
        ("Asthma/ and Asthma/dt", 0.3),
        ("exp Lung Diseases/dt", 0.3),
        ("exp *Lung Diseases/", 0.4),
        ("dt.fs.", 0.3),
        ("Asthma/ or (Asthma/ and Humans/)", 0.6),
        ("untitled.ti. or Asthma/", 1),
        ("(untitled.ti. and Mice/) or Pneumonia/", 1 - 0.5 * 0.8),
        ("Mice/ not (untitled.ti. and Pneumonia/)", 0.5 * 0.8),
        ("Child/", 0.00001),
    ],
)
def test_overlapping_terms_count_once(one_citation, strategy, expected):
    assert one_citation.scores(strategy) == {"1": pytest.approx(expected, abs=0.001)}
