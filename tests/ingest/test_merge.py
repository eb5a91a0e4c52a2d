from dataclasses import replace
from functools import reduce

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from probmesh.index.profile import Profile
from probmesh_indexer.citation import Citation, Deletion, Heading
from probmesh_indexer.ingest.documents import Documents, state_of
from probmesh_indexer.ingest.merge import Entry, merge

HEADINGS = (Heading("D001249", True, ()),)


def revision(year, version=1, **fields):
    fields = {"title": f"Of {year}", "mesh": HEADINGS, "indexing_method": "Manual"} | fields
    return Entry.of(Citation("7", "7", version=version, date_revised=str(year), **fields))


ENTRIES = st.builds(
    Entry.of,
    st.builds(
        Citation,
        st.just("7"),
        pmid=st.just("7"),
        version=st.integers(1, 2),
        title=st.sampled_from("ab"),
        abstract=st.sampled_from(["", "c"]),
        date_revised=st.sampled_from(["", "2019", "2020"]),
        mesh=st.sampled_from([(), HEADINGS, (Heading("D003371"),)]),
        indexing_method=st.sampled_from(["", "Manual", "Automated"]),
        terms=st.sampled_from([None, {}, {"D002648": 0.5}]),
    ),
    headings_ignored=st.booleans(),
)
STATES = ENTRIES | st.builds(Deletion, st.just("7"), st.integers(1, 2), st.sampled_from(["", "2019", "2021"]))


@given(st.lists(STATES, min_size=1, max_size=5))
def test_a_record_applied_twice_changes_nothing_more(states):
    stored = reduce(merge, states, None)
    assert merge(stored, states[-1]) == stored


@given(st.permutations([revision(2018), revision(2019), revision(2017, version=2), Deletion("7", 1, "2020")]))
def test_revisions_apply_in_any_order(states):
    assert reduce(merge, states, None).citation == revision(2017, version=2).citation


@given(ENTRIES)
def test_an_undated_export_never_erases_human_indexing(export):
    export = replace(export, citation=replace(export.citation, date_revised="", version=1))
    merged = merge(revision(2019), export)
    assert (merged.by_person, merged.citation.mesh) == (True, HEADINGS)


def test_only_a_later_revision_revives_a_deleted_citation():
    deletion = Deletion("7", 1, "2020")
    deleted = merge(revision(2019), deletion)
    assert merge(deleted, revision(2019)) == merge(deleted, Entry.of(Citation("7", title="x"))) == deleted
    revived = merge(deleted, revision(2021))
    assert merge(revived, deletion) == revived
    assert isinstance(merge(revived, Deletion("7", 1, "2022")), Deletion)


def test_predictions_last_as_long_as_their_text():
    stored = replace(Entry.of(Citation("7", title="a")), predictions={"D1": 0.5}, model="m")
    assert merge(stored, Entry.of(Citation("7", title="a", volume="3"))).predictions == {"D1": 0.5}
    assert merge(stored, Entry.of(Citation("7", "7", title="b"))).predictions == {}


@given(STATES)
def test_a_document_holds_its_whole_state(vocabulary, state):
    document = Documents(Profile(), vocabulary).of(state)
    assert state_of(msgspec.json.decode(msgspec.json.encode(document))) == state
