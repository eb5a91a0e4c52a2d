import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from probmesh.engine.address import Address
from probmesh.index.catalog import open_index
from probmesh_indexer.citation import Citation
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.writer import Writer
from probmesh_indexer.readers.parcels import Parsed
from tests.support.records import article, article_set, deletion, indexed, key, predicted

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_shipped_model_ranks_the_examples(index):
    assert "32 added" in index.ingest(EXAMPLES / "citations.jsonl").stderr
    scores = index.scores((EXAMPLES / "clavicle.txt").read_text())
    assert scores["invented-02"] == 1
    # The automated indexing of this one lacks Clavicle, so binary search loses it.
    assert "invented-03" not in index.found((EXAMPLES / "clavicle.txt").read_text(), logic="binary")
    assert 0.2 < scores["invented-03"] < 1
    assert scores["invented-01"] > 0.3 > scores.get("invented-05", 0)
    assert "32 unchanged" in index.ingest(EXAMPLES / "citations.jsonl").stderr


def test_ignored_headings_are_kept_for_later(index):
    record = indexed(1, "Malaria", title="Inhaled corticosteroids for asthma in children")
    index.load([record], "--ignore-headings")
    assert not index.found("Malaria/")
    assert 0.3 < index.scores("Asthma/")["1"] < 1
    index.load([{"pmid": "1", "title": record["title"]}])
    assert (index.scores("Malaria/"), index.scores("Asthma/")) == ({"1": 1}, {})


def test_text_that_other_readers_lose(index):
    sections = "".join(
        f'<AbstractText Label="L">{text}</AbstractText>' for text in ("One.", "Two.", "A placebo.")
    )
    record = article(
        1,
        "Role of <i>E. coli</i> in cystitis",
        inside=f"<Abstract>{sections}</Abstract>",
        date="<MedlineDate>Spring 2011</MedlineDate>",
    )
    index.ingest(index.file(article_set(record, article(2, "Cystitis and falls"))))
    assert index.found('1 cystitis.ti. and placebo.ab.\n2 limit 1 to yr="2010-2012"') == {"1"}
    assert index.found('"The Age and Ageing"[jour]') == {"1", "2"}
    assert index.found('"Age Ageing"[jour] AND falls[tiab]') == {"2"}


def test_deletions_and_revisions(index, connection):
    baseline = index.file(article_set(article(7), article(8, "First"), article(9)))
    index.ingest(baseline, index.file(article_set(article(8, "Second", revised=2021), deletion(7))))
    replay = index.ingest(baseline).stderr
    assert "1 not loaded, since NLM has deleted" in replay
    assert "1 left as they were" in replay
    for logic in ("probabilistic", "binary"):
        assert index.found("not Asthma/", logic=logic) == index.found("Humans/", logic=logic) == {"8", "9"}
    assert index.found("second.ti.") == {"8"}
    assert connection.client.count(index=index.name)["count"] == 2


def test_workers_keep_the_order_of_a_citations_records(index):
    index.load((predicted(n % 260, {"Asthma": (n // 260 + 1) / 8}) for n in range(260 * 6)), "--workers", 2)
    assert list(index.scores("Asthma/").values()) == pytest.approx([0.75] * 260)


def test_concurrent_writers_lose_nothing(index, connection):
    index.load([predicted(0, {})])
    job = Job(Address(url=index.url), open_index(connection, index.name), "builtin")
    parts = [{"abstract": "a"}, {"volume": "1"}, {"issue": "2"}, {"pages": "3"}]
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda part: Writer(job).write(
                    Parsed([Citation(str(n), str(n), title="t", terms={}, **part) for n in range(50)])
                ),
                parts,
            )
        )
    documents = connection.client.mget(index=index.name, ids=list(map(str, range(50))))["docs"]
    assert all({"abstract", "volume", "issue", "pages"} <= set(document["_source"]) for document in documents)


def test_bad_records_and_files_are_reported_and_the_rest_load(index, working_folder):
    lines = index.file("\n".join([json.dumps(indexed(1)), '{"pmid": 2}', json.dumps(indexed(3))]))
    cut_short = index.file(article_set(article(4), article(5))[:-100])
    errors = index.ingest(lines, cut_short, index.file(article_set(article(6))), status=1).stderr
    assert f"Rejected {lines}, line 2" in errors
    assert f"{cut_short}: the XML is cut short" in errors
    [rejects] = working_folder.iterdir()
    assert rejects.name in errors
    file, record = sorted(map(json.loads, rejects.read_text().splitlines()), key=lambda line: line["record"])
    assert (record["record"], file["place"]) == ('{"pmid": 2}', str(cut_short))
    assert "title" in record["reason"]
    assert index.found("Humans/") == {"1", "3", "4", "6"}


def test_different_studies_are_never_merged(index):
    records = [
        indexed(7, title="The real seventh"),
        indexed("NA", id="a", title="First"),
        indexed("NA", id="b", title="Second"),
        indexed("NA", id=7, title="Row seven"),
        indexed("NA", id="a", title="Quite another study"),
    ]
    errors = index.ingest(index.file("\n".join(map(json.dumps, records))), status=1).stderr
    assert "citation a: another study has this identifier: 'First'" in errors
    assert index.found("(real or first or second or row).ti.") == {"7", "a", "b", "id:7"}


def test_a_heading_newer_than_the_vocabulary_is_kept_and_reported(index):
    record = indexed(1) | {
        "mesh": [{"id": "D099999999", "major": False, "qualifiers": [], "name": "Warp Drives"}]
    }
    assert "D099999999" in index.ingest(index.file(json.dumps(record))).stderr
    assert index.found("warp.hw.") == {"1"}


def test_enormous_words_do_not_stop_a_citation(index):
    index.load(
        [indexed(1, abstract="acgt" * 20_000 + " tail", keywords=["k" * 40_000], journal="é" * 40_000)]
    )
    assert index.found("tail.ab.") == {"1"}


def test_other_indices_are_left_alone(index, connection):
    connection.client.indices.create(index=f"{index.name}.1", aliases={index.name: {}})
    assert "not made by mesh-ingest" in index.ingest(index.file(json.dumps(indexed(1))), status=1).stderr
    assert connection.client.indices.get_mapping(index=index.name)[f"{index.name}.1"]["mappings"] == {}


def test_an_index_of_a_later_release_is_refused(index, connection):
    index.load([predicted(1, {"Asthma": 0.5})])
    connection.client.indices.put_mapping(index=index.name, meta={"probmesh": {"format_version": 99}})
    assert "upgrade probmesh" in index.command("query", key("Asthma"), status=1).stderr
