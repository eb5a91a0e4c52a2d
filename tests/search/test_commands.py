import csv
import io
import json

import pytest
import rispy

import probmesh
from probmesh.cli.main import main
from probmesh.search import snapshot
from tests.support.indices import run
from tests.support.records import indexed, predicted

STRATEGY = "1. Asthma/ or wheeze.ti.\n2. Child/\n3. 1 and 2\n4. Animals/ not Humans/\n5. 3 not 4\n"
HOSTILE_TITLE = '=HYPERLINK("x"), <b>bold</b>\nER  - \x1b[31m\u2028é'


@pytest.fixture(scope="module")
def index(new_index):
    details = {
        "authors": ["Author, Example A", "Sample, B"],
        "doi": "10.1000/ONE",
        "pages": "1234-40",
        "year": 2020,
    }
    return new_index().load(
        [
            indexed(1, "Asthma", "Child", "Humans", title=HOSTILE_TITLE, **details),
            predicted(2, {"Asthma": 0.8, "Child": 0.75}),
            predicted(3, {"Child": 0.4}, title="Wheeze"),
            predicted(4, {"Asthma": 0.5, "Child": 0.5}),
            predicted(5, {"Asthma": 0.1, "Child": 0.1}),
            indexed(6, "Asthma", "Child", "Animals"),
            indexed(7, "Asthma", "Adult"),
        ]
    )


def test_the_table_and_the_summary(index):
    result = index.command("query", "-f", index.file("\ufeff" + STRATEGY.replace("\n", "\r\n")), "--limit", 3)
    rows = [row.split()[:4] for row in result.stdout.splitlines()]
    assert rows[1:] == [["1", "1.000", "yes", "1"], ["2", "0.600", "yes", "2"], ["3", "0.400", "no", "3"]]
    assert "\x1b" not in result.stdout
    assert "5 citations found: 3 binary hits, 2.3 expected to match." in result.stderr
    assert "The list stops at 3" in result.stderr


def test_a_cut_says_what_lies_below_it(index):
    result = index.command("query", STRATEGY, "--min-probability", 0.3, "--format", "pmids")
    assert result.stdout.split() == ["1", "2", "3"]
    assert "2 citations below the cut at probability 0.3: 1 binary hit, 0.3 expected" in result.stderr


@pytest.mark.parametrize(("cut", "kept"), [(1, "1"), (0.25, "1234"), (0, "12345")])
def test_a_cut_keeps_what_lies_on_it(index, cut, kept):
    assert index.found(STRATEGY, min_probability=cut) == set(kept)


def test_jsonl(index):
    rows = list(map(json.loads, index.command("query", STRATEGY, "--format", "jsonl").stdout.splitlines()))
    assert [(row["pmid"], row["binary"]) for row in rows] == list(
        zip("12345", [True, True, False, True, False], strict=True)
    )
    assert (rows[0]["title"], rows[0]["probability"], rows[0]["origin"]) == (HOSTILE_TITLE, 1, "human")


def test_csv_is_safe_in_a_spreadsheet(index):
    rows = list(csv.DictReader(io.StringIO(index.command("query", STRATEGY, "--format", "csv").stdout)))
    assert [row["pmid"] for row in rows] == list("12345")
    assert rows[0]["title"].startswith("'=HYPERLINK")
    assert rows[0]["authors"] == "Author, Example A; Sample, B"


def test_ris_is_read_by_another_parser(index):
    first, *others = rispy.loads(index.command("query", STRATEGY, "--format", "ris").stdout)
    assert len(others) == 4
    assert first["authors"] == ["Author, Example A", "Sample, B"]
    assert [first[name] for name in ("accession_number", "year", "start_page", "end_page")] == [
        "1",
        "2020",
        "1234",
        "1240",
    ]


@pytest.mark.parametrize("form", ["jsonl", "csv", "ris", "pmids"])
def test_an_update_leaves_out_the_earlier_export(index, form):
    earlier = index.folder / f"earlier.{form}"
    index.command("query", STRATEGY, "--limit", 2, "--format", form, "--output", earlier)
    result = index.command("query", STRATEGY, "--exclude", earlier, "--format", "pmids")
    assert result.stdout.split() == ["3", "4", "5"]
    assert "2 further hits left out" in result.stderr


def test_a_failed_search_leaves_an_earlier_file_as_it_was(index):
    earlier = index.file("precious")
    index.command("query", "Asthmaa/", "--output", earlier, status=1)
    assert earlier.read_text() == "precious"


def test_an_earlier_export_is_not_overwritten_by_its_update(index):
    earlier = index.file("1\n")
    index.command("query", STRATEGY, "--exclude", earlier, "--output", earlier, status=2)
    assert earlier.read_text() == "1\n"


def test_output_goes_through_a_link(index):
    (link := index.folder / "link").symlink_to(target := index.file(""))
    index.command("query", STRATEGY, "--format", "pmids", "--limit", 1, "--output", link)
    assert target.read_text() == "1\n"


def test_known_studies(index):
    known = index.file("https://doi.org/10.1000/one\n5\n6\nPMID: 7\n99\n")
    notes = index.command("query", STRATEGY, "--known", known, "--min-probability", 0.1).stderr.splitlines()[
        -6:
    ]
    assert notes == [
        "Known studies: 1 of 5 found.",
        "  10.1000/one: rank 1, probability 1",
        "  5: rank 5, probability 0.01, below the cut",
        "  6: lost at line 5: NOT removes it, as it matches line 4",
        "  7: lost at line 2: it does not match Child/",
        "  99: not found in the index",
    ]


def test_the_history_table(index):
    rows = [
        row.split()[:4]
        for row in index.command("explain", STRATEGY).stdout.splitlines()
        if "read as" not in row
    ]
    assert rows[1:] == [
        ["1", "6", "5.4", "7"],
        ["2", "4", "3.7", "6"],
        ["3", "4", "3.3", "6"],
        ["4", "1", "1.0", "1"],
        ["5", "3", "2.3", "5"],
    ]


def test_one_citation_is_explained(index):
    found = index.command("explain", STRATEGY, "--pmid", 3).stdout
    assert 'has "wheeze" in title' in found
    assert found.endswith("Found, with probability 0.400. Binary search misses it.\n")
    assert "lost at line 2" in index.command("explain", STRATEGY, "--pmid", 7).stdout
    assert "has no citation 99" in index.command("explain", STRATEGY, "--pmid", 99, status=1).stderr


def test_the_search_record(index):
    index.command("query", STRATEGY, "--min-probability", 0.3, "--report", index.folder / "record.md")
    record = (index.folder / "record.md").read_text()
    for fact in (
        index.name,
        "7 citations",
        "MeSH 2024",
        "probability 0.3",
        "4. Animals/ not Humans/",
        "3 citations found",
    ):
        assert fact in record


def test_an_export_is_of_one_snapshot(new_index, monkeypatch):
    monkeypatch.setattr(snapshot, "_PAGE_SIZE", 7)
    index = new_index().load(predicted(n, {"Asthma": (n % 3 + 1) / 4}) for n in range(50))
    with index.open().search("Asthma/") as search:
        hits = search.hits()
        first = next(hits)
        index.load(predicted(n, {"Asthma": 0.9}) for n in range(25, 75))
        rest = list(hits)
        assert search.counts.kept.citations == 50
        assert len(list(search.identifiers(limit=14))) == 14
    assert sorted(int(hit.id) for hit in (first, *rest)) == list(range(50))
    assert {round(hit.probability, 2) for hit in rest} == {0.25, 0.5, 0.75}


def test_translate_needs_no_engine(index, connection):
    body = json.loads(run(main, "translate", "-f", index.file(STRATEGY), "--min-probability", 0.5).stdout)
    assert body == {"query": probmesh.translate(STRATEGY, min_probability=0.5)}
    assert [hit["_id"] for hit in connection.client.search(index=index.name, **body)["hits"]["hits"]] == [
        "1",
        "2",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Give a strategy"),
        (["Asthma/", "--recall", 0.9, "--min-probability", 0.1], 2, "not both"),
        (["Asthma/", "--recall", 0.9, "--logic", "binary"], 1, "no ranking to cut"),
        (["Asthma/", "--min-probability", "nan"], 1, "between 0 and 1"),
        (["Asthma/", "--output", "/no/such/folder/hits.csv"], 1, "No such file"),
        (["Asthma/ or"], 1, "line 1"),
    ],
)
def test_mistakes(index, arguments, status, message):
    assert message in index.command("query", *arguments, status=status).stderr


def test_a_missing_index_is_named(new_index):
    assert "load citations with mesh-ingest" in new_index().command("query", "Asthma/", status=1).stderr
