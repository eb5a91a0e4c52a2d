import struct
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh.index.features import Features
from probmesh.index.terms import PLAIN
from probmesh_indexer.citation import Citation, Heading, Subheading
from probmesh_indexer.ingest.merge import Entry
from probmesh_indexer.ingest.probabilities import term_probabilities
from tests.support.records import key

TRIAL = "Randomized Controlled Trial"
MODEL = {"Asthma": 0.5, "Asthma/dt": 0.4, "*Asthma": 0.25, "Cough": 0.7, TRIAL: 0.3}
ASTHMA = Heading(key("Asthma"), False, (Subheading("Q000175", False),))


@pytest.fixture
def terms(vocabulary):
    def terms(ignored=False, **fields):
        entry = Entry.of(Citation("1", **fields), headings_ignored=ignored)
        entry = replace(entry, predictions={key(term): p for term, p in MODEL.items()})
        probabilities, binary = term_probabilities(entry, vocabulary)
        return {a.key(h): p for (h, a), p in probabilities.items()}, {a.key(h) for h, a in binary}

    return terms


def keyed(terms):
    return pytest.approx({key(term): p for term, p in terms.items()})


def test_a_person_is_certain(terms):
    probabilities, binary = terms(mesh=(ASTHMA,), publication_types=("Letter",))
    assert probabilities == keyed({"Asthma": 1, "Asthma/di": 1, "Letter": 1})
    assert binary == set(probabilities)


def test_the_model_adds_only_what_the_source_omits(terms):
    probabilities, binary = terms(mesh=(Heading(key("Asthma")),))
    assert probabilities == keyed({"Asthma": 1, "Asthma/dt": 0.8, "*Asthma": 0.5, TRIAL: 0.3})
    assert binary == {key("Asthma")}


@pytest.mark.parametrize(
    "marks", [{"indexing_method": "Automated"}, {"year": 2022}, {"date_completed": "2023-01"}]
)
def test_automated_headings_are_evidence(terms, marks):
    probabilities, binary = terms(mesh=(ASTHMA,), **marks)
    assert probabilities == keyed(MODEL | {"Asthma": 1 - 0.24 * 0.5, "Asthma/di": 0.76})
    assert binary == {key("Asthma"), key("Asthma/di")}


def test_ignored_headings_and_study_designs_leave_no_trace(terms):
    ignored = terms(True, mesh=(ASTHMA,), publication_types=(TRIAL,))
    assert ignored == terms() == (keyed(MODEL), {key("Asthma"), key("Cough")})


@given(st.floats(1e-6, 0.99999))
def test_odds_survive_the_engines_nine_bits(vocabulary, probability):
    written = Features(vocabulary).odds({("D005260", PLAIN): probability})["D005260"]
    [bits] = struct.unpack("I", struct.pack("f", written))
    [stored] = struct.unpack("f", struct.pack("I", bits >> 15 << 15))
    assert stored == pytest.approx(probability / (1 - probability), rel=2**-9 * 1.001)
