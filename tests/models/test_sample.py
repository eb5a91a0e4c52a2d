import tracemalloc
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probmesh_indexer.citation import Citation, Deletion, Heading
from probmesh_indexer.labelled.examples import Selection
from probmesh_indexer.labelled.sample import Seen, draw_sample, lot_of
from tests.models.world import DRUGS, HUMANS, VOCABULARY


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.sqlite"

    def drawn(records, limit, reserved=(), **options):
        selection = Selection(VOCABULARY)
        sample = draw_sample(path, records, selection, limit, reserved={"reserved": reserved}, **options)
        return sample, selection.left_out

    return drawn


def citation(number, heading=HUMANS, **fields):
    return Citation(str(number), mesh=(Heading(heading),), **fields)


@settings(max_examples=60)
@given(st.lists(st.integers(0, 30)), st.integers(1, 12))
def test_a_sample_is_the_lowest_lots_whatever_the_order(draw, numbers, limit):
    sample, left_out = draw(map(citation, numbers), limit, reserved={lot_of("0")})
    assert [e.id for e in sample] == sorted(set(map(str, numbers)) - {"0"}, key=lot_of)[:limit]
    assert len(sample) + left_out.total() == len(numbers)


def test_a_citation_counts_in_its_last_form(draw):
    later = [citation(1, title="Revised"), Deletion("2"), citation(3, indexing_method="Automated")]
    sample, left_out = draw([*map(citation, (1, 2, 3)), *later], 10)
    assert [(example.id, example.text.title) for example in sample] == [("1", "Revised")]
    assert left_out == {"repeated": 2, "deleted by NLM": 1, "indexed automatically": 1}


def test_rare_headings_are_up_sampled_from_beyond_the_sample(draw):
    rare = list(DRUGS)[:5]
    records = [citation(n, rare[n % 5] if n % 101 == 0 else HUMANS) for n in range(5000)]
    sample, left_out = draw(records, 50, per_heading=3)
    identifiers, uses = [e.id for e in sample], Counter(term for e in sample for term in e.truth.terms)
    assert all(uses[heading] == 3 for heading in rare)
    assert len(sample) <= 50 + 15
    assert len(sample) + left_out.total() == len(records)
    assert [e.id for e in draw(records[::-1], 50, per_heading=3)[0]] == identifiers


def test_memory_does_not_grow_with_the_texts(draw):
    tracemalloc.start()
    sample, _ = draw((citation(n, abstract=str(n) * 2000) for n in range(5000)), 5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sample.path.stat().st_size / 10


def test_a_model_knows_the_citations_that_it_saw(draw, tmp_path):
    draw(map(citation, range(500)), 500)[0].write_seen(tmp_path / "seen.npy")
    seen = Seen([tmp_path / "seen.npy"])
    assert [n for n in range(1000) if lot_of(str(n)) in seen] == list(range(500))
