from dataclasses import replace
from functools import reduce

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh_indexer.citation import Citation, Deletion, Heading
from probmesh_indexer.ingest.documents import Documents, versions_of
from probmesh_indexer.ingest.merge import Entry, merge

HEADINGS = (Heading("D001249", True, ()),)


def shown(*states):
    return reduce(merge, states, ())[0]


def revision(revised, version=1, **fields):
    fields = {"title": f"Of {revised}", "mesh": HEADINGS, "indexing_method": "Manual"} | fields
    return Entry.of(Citation("7", "7", version=version, date_revised=str(revised), **fields))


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
    stored = reduce(merge, states, ())
    assert merge(stored, states[-1]) == stored


@given(st.permutations([revision(2018), revision(2019), revision(2017, version=2), Deletion("7", 1, "2020")]))
def test_revisions_apply_in_any_order(states):
    assert shown(*states).citation == revision(2017, version=2).citation


@given(ENTRIES)
def test_an_undated_export_never_erases_human_indexing(export):
    export = replace(export, citation=replace(export.citation, date_revised="", version=1))
    merged = shown(revision(2019), export)
    assert (merged.by_person, merged.citation.mesh) == (True, HEADINGS)


def test_only_a_later_revision_revives_a_deleted_citation():
    deletion = Deletion("7", 1, "2020")
    deleted = shown(revision(2019), deletion)
    assert shown(deleted, revision(2019)) == shown(deleted, Entry.of(Citation("7", title="x"))) == deleted
    revived = shown(deleted, revision(2021))
    assert shown(revived, deletion) == revived
    assert isinstance(shown(revived, Deletion("7", 1, "2022")), Deletion)


def test_predictions_last_as_long_as_their_text():
    stored = replace(Entry.of(Citation("7", title="a")), predictions={"D1": 0.5}, model="m")
    assert shown(stored, Entry.of(Citation("7", title="a", volume="3"))).predictions == {"D1": 0.5}
    assert shown(stored, Entry.of(Citation("7", "7", title="b"))).predictions == {}


@given(st.lists(STATES, min_size=1, max_size=4))
def test_a_document_holds_all_its_versions(vocabulary, states):
    versions = reduce(merge, states, ())
    document = Documents(vocabulary).of(versions)
    assert versions_of(msgspec.json.decode(msgspec.json.encode(document))) == versions


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.integers(1, 2)), min_size=1, max_size=6),
    st.data(),
)
def test_nlms_files_give_the_same_result_in_any_order_and_with_replays(events, data):
    """All on one day, so that only the files' numbers tell which came last."""
    files = [
        revision(2020, version, title=title, nlm_file=f"26n{n:04}")
        if title
        else Deletion("7", version, "2020", f"26n{n:04}")
        for n, (title, version) in enumerate(events)
    ]
    live = {version: title for version, title in {v: t for t, v in events}.items() if title}
    replayed = data.draw(st.permutations(files + data.draw(st.lists(st.sampled_from(files), max_size=4))))
    assert reduce(merge, replayed, ()) == reduce(merge, files, ())
    result = shown(*files)
    assert result.citation.title == live[max(live)] if live else isinstance(result, Deletion)


@pytest.mark.parametrize("revised", ["", "2023", "2024"])
@pytest.mark.parametrize(("method", "year"), [("Curated", 2023), ("Automated", 2019)])
def test_an_export_that_does_not_say_who_indexed_it_leaves_that_as_it_was(method, year, revised):
    export = Entry.of(Citation("7", "7", title="Of 2023", year=year, date_revised=revised, mesh=HEADINGS))
    stored = revision(2023, indexing_method=method, year=year)
    assert export.by_person != stored.by_person
    assert shown(stored, export).by_person == shown(export, stored).by_person == stored.by_person


def test_a_later_record_with_less_of_the_indexing_does_not_erase_it():
    poorer = revision(2021, mesh=(Heading("D001249"),), indexing_method="")
    assert shown(revision(2019), poorer).citation.mesh == HEADINGS
