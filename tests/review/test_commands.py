import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

from probmesh.review.answers import Answer, Verdict
from probmesh.review.log import AnswerLog
from probmesh.review.recording import record
from probmesh_indexer.cli.model import main
from tests.support.front import front
from tests.support.indices import run
from tests.support.records import TINY_VOCABULARY, article_set, deletion, indexed, key, predicted

EXAMPLES = Path(__file__).parents[2] / "examples"
RECORDS = [
    predicted(
        1,
        {"Shock, Septic": 0.6, "Shock, Septic/dt": 0.5, "*Shock, Septic": 0.3, "Bacteremia": 0.2},
        title="=A1",
    ),
    predicted(2, {"Bacteremia": 0.95, "Humans": 0.45}, title="Two"),
    predicted(3, {"Bacteremia": 0.5}, title="Neonatal infection"),
    indexed(4, "Bacteremia", "Humans"),
]


def review(index, *arguments, status=0):
    return run(main, "review", *arguments, *index.options, status=status)


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def answer(index, *lines, status=0):
    sheet = index.file("\n".join(["pmid,term,answer", *lines]))
    return review(index, "apply", sheet, "--reviewer", "Ada", status=status)


def near(expected):
    return pytest.approx(expected, abs=0.002)


@pytest.fixture
def index(new_index):
    return new_index().load(RECORDS)


def test_the_queue_starts_where_an_answer_matters_most_and_never_asks_twice(index):
    def asked(*strategies):
        return [(row["pmid"], row["name"]) for row in rows(review(index, "queue", *strategies))]

    assert asked("exp Sepsis/") == [
        ("3", "Bacteremia"),
        ("1", "Shock, Septic"),
        ("2", "Bacteremia"),
        ("1", "Bacteremia"),
    ]
    assert asked("Bacteremia/ or neonat$.ti.") == [("1", "Bacteremia"), ("2", "Bacteremia")]
    assert asked("Bacteremia/ not (Humans/ or neonatal.ti.)")[0] == ("2", "Humans")
    assert asked("exp Sepsis/", "Humans/", "--limit", 1) == [("2", "Humans")]
    assert rows(review(index, "queue", "Shock, Septic/"))[0]["title"] == "'=A1"
    answer(index, "3,Bacteremia,unsure", "1,Bacteremia,yes")
    assert asked("exp Sepsis/") == [("2", "Bacteremia")]


def test_a_queue_goes_out_as_a_sheet_and_comes_back(index, tmp_path):
    review(index, "queue", "Bacteremia/", "-o", sheet := tmp_path / "queue.csv")
    sheet.write_text(sheet.read_text().replace('"","Bacteremia"', '"yes","Bacteremia"', 1))
    assert "may hold answers" in review(index, "queue", "Bacteremia/", "-o", sheet, status=1).output
    assert "1 new, 0 known already, 2 left blank" in review(index, "apply", sheet).stderr
    assert "0 new, 1 known already" in review(index, "apply", sheet).stderr
    assert index.scores("Bacteremia/")["3"] == 1
    review(index, "undo", sheet)
    assert index.scores("Bacteremia/")["3"] == near(0.5)


def test_a_yes_and_a_no_reach_all_that_they_imply_and_can_be_undone(index):
    before = index.documents()
    answer(index, '1,"Shock, Septic",no', "2,*Asthma/dt,yes", "4,Humans,no")
    assert index.scores("exp Sepsis/")["1"] == near(0.2)
    for strategy in ("exp Sepsis/dt", "exp *Shock/", "septic.hw.", "Humans/ not exp Lung Diseases/"):
        assert not index.found(strategy), strategy
    for strategy in (
        "Asthma/",
        "*Asthma/",
        "exp Lung Diseases/dt",
        "exp *Lung Diseases/",
        "dt.fs.",
        "asthma.hw.",
    ):
        assert index.scores(strategy) == index.scores(strategy, logic="binary") == {"2": 1}, strategy
    assert index.documents()["1"]["terms"] == before["1"]["terms"]
    assert "undone: 1." in review(index, "undo", "--pmid", 1, "--term", "septic shock").stderr
    assert "undone: 0." in review(index, "undo", "--by", "Bea").stderr
    assert "undone: 2." in review(index, "undo", "--by", "Ada", "--since", "2020-01-01").stderr
    assert index.documents() == before
    assert [row["answer"] for row in rows(review(index, "export", "--history"))].count("undone") == 3


def test_answers_outlast_loads_deletions_rebuilds_and_the_index_itself(index, connection):
    def assert_kept():
        assert index.scores("Asthma/") == {"3": 1}
        assert "3" not in index.found("Bacteremia/")

    assert (
        "no citation 99" in answer(index, "3,Asthma,yes", "3,Bacteremia,no", "99,Asthma,yes", status=1).output
    )
    index.load([RECORDS[2] | {"title": "Revised"}])
    assert_kept()
    index.ingest(index.file(article_set(deletion(3)), ".xml"))
    assert not index.found("Asthma/")
    connection.client.indices.delete(index=f"{index.name}.1")
    index.load(RECORDS)
    assert_kept()
    year = TINY_VOCABULARY.replace("D900002", key("Asthma"))
    index.ingest("--rebuild", "--vocabulary", index.file(year, ".xml"))
    assert index.scores('exp "Mythical Beasts"/') == {"3": 1}


def test_an_answer_given_during_a_load_is_not_overwritten(index, url):
    def interfere(request):
        if "/_bulk" in request.target:
            record(index.open(), {"3": [Answer(key("Asthma"), Verdict.YES, "Ada")]})

    with front(url) as engine:
        engine.refuse = interfere
        replace(index, url=engine.url).load([RECORDS[2] | {"title": "Revised"}])
    assert index.scores("Asthma/ and revised.ti.") == {"3": 1}


def test_an_answer_that_was_stored_but_not_applied_is_applied_by_the_next_load(index, connection):
    AnswerLog(connection, index.open().stored.profile).append(
        {"3": [Answer(key("Asthma"), Verdict.YES, "Ada")]}
    )
    assert index.load(RECORDS).scores("Asthma/") == {"3": 1}


def test_answers_follow_a_citation_that_gains_a_pmid(index):
    study = {"doi": "10.1000/a", "title": "A study of some length", "terms": {}}
    answer(index.load([study]), "10.1000/a,Asthma,yes")
    assert index.load([study | {"pmid": "9"}]).scores("Asthma/") == {"9": 1}
    assert [row["pmid"] for row in rows(review(index, "export"))] == ["9"]


def test_an_export_moves_answers_to_another_index_with_who_and_when(index, new_index):
    review(
        index,
        "apply",
        index.file("pmid,term,answer,reviewer,time\n1,Asthma,yes,=Bea,2026-03-14T09:30+01:00\n"),
    )
    exported, other = review(index, "export"), new_index().load(RECORDS)
    assert [(row["reviewer"], row["time"]) for row in rows(exported)] == [("'=Bea", "2026-03-14T08:30:00Z")]
    review(other, "apply", other.file(exported.stdout))
    assert review(other, "export").stdout == exported.stdout


def test_reviewed_citations_are_exported_as_labels(index):
    answer(index, "1,Asthma/dt,yes", '1,"Shock, Septic",no', "2,Humans,unsure", "4,Humans,no")
    first, fourth = map(json.loads, review(index, "export", "--citations").stdout.splitlines())
    assert (first["indexing_method"], fourth["indexing_method"]) == ("Reviewed", "Curated")
    assert [(h["id"], h["major"], [q["id"] for q in h["qualifiers"]]) for h in first["mesh"]] == [
        (key("Asthma"), None, ["Q000188"])
    ]
    assert [heading["id"] for heading in fourth["mesh"]] == [key("Bacteremia")]


def test_the_models_weak_terms_are_flagged_and_queued(new_index):
    index = new_index()
    index.ingest(EXAMPLES / "citations.jsonl")
    flagged = [
        row
        for row in index.command(
            "explain", "Humans/ or exp Neoplasms/ or Abelmoschus/ or Young Adult/ or letter.pt."
        ).stdout.splitlines()
        if "weak:" in row
    ]
    assert len(flagged) == 2
    assert "Abelmoschus/ is untested" in flagged[0]
    assert "Young Adult/ is poorly predicted: F1 0." in flagged[1]
    names = {
        below: {row["name"] for row in rows(review(index, "queue", "--below-f1", below, "--all"))}
        for below in (0.5, 0.99)
    }
    assert "Young Adult" in names[0.5]
    assert "Humans" in names[0.99] - names[0.5]
    only = rows(review(index, "queue", "Humans/ and Young Adult/", "--below-f1", 0.5))
    assert {row["name"] for row in only} == {"Young Adult"}
