"""A search returns all that Boolean search on NLM's headings does; on human indexing, exactly that."""

from random import Random

import msgspec
import pytest

from probmesh.strategy.reading import read_strategy
from probmesh_indexer.readers import read_records
from tests.support import limits
from tests.support.brute_force import BruteForce
from tests.support.records import indexed, key, predicted
from tests.support.trees import random_tree, written

HEADINGS = [
    "Humans",
    "Animals",
    "Mice",
    "Child",
    "Infant",
    "Infant, Newborn",
    "*Asthma/dt",
    "Asthma/*su",
    "Lung Diseases/th",
]
HEADINGS += ["Lung Neoplasms/*dt/di", "*Pneumonia", "Neoplasms/su"]
TYPES = ["Randomized Controlled Trial", "Clinical Trial", "Review", "Letter"]
OVID = [
    "Humans/",
    "exp Animals/",
    "Animals/",
    "exp Infant/",
    "exp Lung Diseases/",
    "exp *Neoplasms/",
    "*Asthma/dt,su",
]
OVID += [
    "exp Lung Diseases/dt",
    "exp *Lung Diseases/su",
    "dt.fs.",
    "th.xs.",
    "clinical trial.pt.",
    "asthma.mp.",
    "lung.hw.",
]
OVID += ["surg$.mp.", "wheeze.tw.", "(child adj2 cough).tw.", "2019.yr.", "french.lg.", "mice.kw."]
PUBMED = [
    "animals[mh]",
    "humans[mh]",
    "lung diseases/therapy[mh]",
    "neoplasms[majr]",
    "therapy[sh]",
    "clinical trial[pt]",
]
PUBMED += [
    "asthma",
    "infant*[tw]",
    "review[tw]",
    "wheeze[tiab]",
    "2019:2020[dp]",
    "english[la]",
    "medline[sb]",
    "hasabstract",
]


@pytest.fixture(scope="module")
def corpus(new_index):
    random, records = Random(6), []
    for number in range(240):
        headings = {h.strip("*").partition("/")[0]: h for h in random.sample(HEADINGS, random.randint(1, 5))}
        text = " ".join(random.sample(["wheeze", "child", "cough", "asthma", "surgery", "of", "the"], 3))
        record = indexed(
            number, *headings.values(), method=random.choice(["Manual", "Automated"]), title=text
        )
        record["publication_types"] = random.sample(TYPES, random.randint(1, 2))
        optional = {
            "abstract": "Words.",
            "year": random.randint(2017, 2021),
            "keywords": ["mice"],
            "languages": [random.choice(["eng", "fre"])],
        }
        record |= {name: value for name, value in optional.items() if random.random() < 0.7}
        # The indexer is confident, and wrong as often as not.
        guesses = random.sample([h.replace("*", "").removesuffix("/di") for h in HEADINGS] + TYPES, 6)
        record["terms"] = {key(guess): random.choice([0.02, 0.6, 0.999]) for guess in guesses}
        records.append(record | ({"mesh": []} if number % 3 == 0 else {}))
    index = new_index()
    path = index.file(b"\n".join(map(msgspec.json.encode, records)))
    index.ingest(path)
    return index, list(read_records(path))


@pytest.mark.parametrize("terms", [OVID, PUBMED])
def test_random_strategies(corpus, vocabulary, terms):
    index, citations = corpus
    human = {c.id for c in citations if c.mesh and c.indexed_by_person}
    supplied = {c.id for c in citations if c.mesh}
    brute_force, opened, random, gained = BruteForce(citations, vocabulary), index.open(), Random(7), 0
    for _ in range(200):
        text = written(random_tree(random, random.choices(terms, k=random.randint(1, 9))), "{}")
        strategy = read_strategy(text, vocabulary, syntax="ovid" if terms is OVID else "pubmed")
        expected = brute_force.hits(strategy)
        with opened.search(strategy) as search:
            hits = list(search.hits())
        found, binary = {hit.id for hit in hits}, {hit.id for hit in hits if hit.binary}
        assert found >= expected, text
        assert found & human == expected & human, text
        assert binary & supplied == expected & supplied, text
        assert all(hit.probability == 1 for hit in hits if hit.id in human), text
        assert limits.depth(opened.translate(strategy)) <= limits.MAX_DEPTH
        gained += len(found - expected)
    assert gained > 1000


def test_a_limit_keeps_citations_that_lack_the_field(corpus):
    index, citations = corpus
    wheeze = {c.id for c in citations if "wheeze" in c.title}
    undated = {c.id for c in citations if c.year is None}
    of_2019 = {c.id for c in citations if c.year == 2019}
    for strategy in (
        "1 wheeze.ti.\n2 limit 1 to yr=2019",
        "wheeze[ti] AND 2019[dp]",
        "1 wheeze.ti.\n2 2019.yr.\n3 1 and 2",
    ):
        assert index.found(strategy) == wheeze & (of_2019 | undated)
    assert index.found("1 wheeze.ti.\n2 limit 1 to yr=2019\n3 1 not 2") == wheeze - of_2019
    assert index.found("2019[dp]") == of_2019
    assert (
        f"line 2 searches the date of publication, which {len(undated)} of 240"
        in index.command("query", "1 wheeze.ti.\n2 limit 1 to yr=2019").stderr
    )


def test_the_systematic_subset(index):
    index.load(
        [
            indexed(1, publication_types=["Systematic Review"]),
            indexed(2, publication_types=["Review"], journal_abbreviation="Cochrane Database Syst Rev"),
            indexed(3, title="A systematic review that MEDLINE's indexers did not take for one"),
            predicted(4, {}, title="Asthma: a systematic scoping review"),
            predicted(5, {}, title="Asthma: protocol for a systematic review"),
        ]
    )
    assert index.found("systematic[sb]") == {"1", "2", "4"}
