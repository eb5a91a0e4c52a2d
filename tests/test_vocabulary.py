import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh import InputError, load_vocabulary
from probmesh.strategy.meaning.former_names import FORMER_NAMES
from probmesh.strategy.reading import read_strategy
from probmesh.vocabulary.qualifiers import QUALIFIERS, find_qualifier, qualifier_subtree
from tests.support.records import TINY_VOCABULARY, predicted


@given(st.integers(0, 31_000))
def test_names_and_trees_are_consistent(vocabulary, position):
    heading = vocabulary.ids[position]
    assert vocabulary.find(vocabulary.name(heading).upper()) == [heading]
    assert all(heading in vocabulary.subtree(ancestor) for ancestor in vocabulary.ancestors(heading))
    narrower = vocabulary.subtree(heading) - {heading}
    assert all(heading in vocabulary.ancestors(other) for other in narrower)
    assert vocabulary.has_narrower(heading) or not narrower
    assert set(vocabulary.qualifiers(heading)) <= set(QUALIFIERS)


def test_every_former_name_leads_to_a_heading(vocabulary):
    assert all(len(vocabulary.find(name)) == 1 for name in FORMER_NAMES.values())


def test_subheadings_explode():
    assert {q.abbreviation for q in qualifier_subtree(find_qualifier("Surgery"))} == {"su", "tr"}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_descriptor_xml(tmp_path, pack):
    (tmp_path / "descriptors").write_bytes(pack(TINY_VOCABULARY.encode()))
    vocabulary = load_vocabulary(tmp_path / "descriptors")
    assert (vocabulary.year, vocabulary.find("firedrakes")) == (2031, ["D900002"])
    assert vocabulary.subtree("D900001") == {"D900001", "D900002"}
    assert read_strategy("Mythical Beasts[pa]", vocabulary).lines[0].reading == "Mythical Beasts | Dragons/"


@pytest.mark.parametrize(
    ("content", "problem"), [("<html/>", "no DescriptorRecord"), (TINY_VOCABULARY[:-90], "cut short")]
)
def test_other_files_are_refused(tmp_path, content, problem):
    (tmp_path / "desc.xml").write_text(content)
    with pytest.raises(InputError, match=problem):
        load_vocabulary(tmp_path / "desc.xml")


def test_a_search_uses_the_vocabulary_of_its_index(index, tmp_path, monkeypatch):
    index.load([predicted(1, {}) | {"terms": {"D900002": 0.75}}], "--vocabulary", index.file(TINY_VOCABULARY))
    monkeypatch.setenv("PROBMESH_HOME", str(tmp_path))
    assert index.scores("exp Mythical Beasts/") == {"1": pytest.approx(0.75)}
    assert "MeSH 2031 has no heading 'Asthma'" in index.command("query", "Asthma/", status=1).stderr
    other = index.file(TINY_VOCABULARY.replace("Dragons", "Wyverns"))
    assert (
        "another vocabulary"
        in index.ingest(index.file('{"pmid": 2, "title": "x"}'), "--vocabulary", other, status=1).stderr
    )


def test_a_strategy_is_read_again_for_an_index_of_another_vocabulary(new_index):
    usual, other = new_index().load([predicted(1, {"Asthma": 0.5})]), new_index()
    other.load([predicted(1, {})], "--vocabulary", other.file(TINY_VOCABULARY))
    strategy = other.open().read("Dragons/")
    for use in (usual.open().search, usual.open().translate):
        with pytest.raises(InputError, match="MeSH 2024 has no heading 'Dragons'"):
            use(strategy)
