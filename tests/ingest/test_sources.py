"""Exports, folders and standard input, loaded into the engine."""

import gzip
from itertools import permutations

import pytest

from tests.ingest.test_exports import MEDLINE, RIS
from tests.support.records import article, article_set, deletion


def ris(title, doi, *tags):
    return "\n".join(["TY  - JOUR", f"TI  - {title}", f"DO  - {doi}", *tags, "ER  - ", ""])


def test_known_faults_of_other_readers(index):
    index.ingest(index.file(MEDLINE), index.file(RIS.replace("=7", "=8") + RIS.replace("=7", "=9")))
    assert index.found("falls.ti.") == {"7", "8", "9"}
    assert index.scores("Stroke/pc and *Stroke/th")["7"] == 1
    assert "7" not in index.found("*Stroke/pc")
    assert 0.76 < index.scores("Humans/")["8"] < 1


@pytest.mark.parametrize("order", list(permutations(range(3)))[::2])
@pytest.mark.parametrize("together", [True, False])
def test_the_same_doi_is_one_citation(index, order, together):
    files = [
        index.file(MEDLINE.replace("AB  - Some text.\n", "")),
        index.file(ris("FALLS AFTER A STROKE.", "https://doi.org/10.1000/seven", "AB  - A placebo.")),
        index.file("title;doi;keywords\nFalls after a stroke;doi:10.1000/SEVEN;Asthma\n"),
    ]
    ordered = [files[place] for place in order]
    for sources in [ordered] if together else zip(ordered):
        index.ingest(*sources)
    stored = index.documents()
    assert list(stored) == ["7"]
    assert index.scores("placebo.ab. and Stroke/ not Asthma/") == {"7": 1}
    index.ingest(*files)
    assert index.documents() == stored


def test_studies_that_share_a_doi_stay_apart(index):
    abstracts = index.file(
        ris("Aspirin for falls", "10.1000/supplement") + ris("Sepsis in mice", "10.1000/supplement")
    )
    assert "2 added" in index.ingest(abstracts).stderr
    assert "2 unchanged" in index.ingest(abstracts).stderr
    assert len(index.found("(aspirin or sepsis).ti.")) == 2


def test_its_own_exports_load_as_the_same_citations(index):
    index.ingest(index.file(MEDLINE), index.file("title\n=Falls at home\n"))
    before = set(index.documents())
    for form in ("ris", "csv"):
        index.ingest(index.file(index.command("query", "falls.ti.", "--format", form).stdout))
    assert set(index.documents()) == before


def test_an_unknown_name_is_kept_and_leaves_room_for_the_model(index):
    text = MEDLINE.replace("Stroke/prevention", "Brain Mishaps/prevention")
    assert "Brain Mishaps" in index.ingest(index.file(text)).stderr
    assert index.found("mishaps.hw.") == {"7"}
    assert 0.3 < index.scores("Stroke/")["7"] < 1


def test_a_folder_loads_in_the_order_of_its_numbers(index, tmp_path):
    (tmp_path / "updates").mkdir()
    for name, title in (
        ("updates/part10.xml", "Last"),
        ("updates/part9.xml", "Middle"),
        ("base.xml", "First"),
    ):
        (tmp_path / name).write_text(article_set(article(1, title), article(len(title))))
    for name in ("README.txt", "base.xml.md5", ".DS_Store"):
        (tmp_path / name).write_text("no citation")
    assert "Skipping 2 files" in index.ingest(tmp_path).stderr
    assert (index.found("last.ti."), index.found("Humans/")) == ({"1"}, {"1", "4", "5", "6"})


def test_standard_input(index):
    index.ingest("-", input=gzip.compress(MEDLINE.encode()))
    assert index.found("falls.ti.") == {"7"}


def test_deleting_a_version_shows_the_one_before(index):
    index.ingest(index.file(article_set(article(1, "Second", version=2), article(1, "First"))))
    assert (index.found("second.ti."), index.found("first.ti.")) == ({"1"}, set())
    index.ingest(index.file(article_set(deletion(1, 2))))
    assert (index.found("second.ti."), index.found("first.ti.")) == (set(), {"1"})


def test_machines_can_share_the_files_and_a_cluster_the_shards(index, new_index, tmp_path, connection):
    changes = [
        [article(n) for n in range(1, 9)],
        [article(1, "Revised"), deletion(2)],
        [article(3, "Revised")],
    ]
    for number, records in enumerate(changes):
        (tmp_path / f"pubmed26n{number:04}.xml").write_text(article_set(*records))
    for part in ("2/2", "1/2"):
        index.ingest(tmp_path, "--part", part, "--shards", 3)
    (alone := new_index()).ingest(tmp_path)
    assert index.documents() == alone.documents()
    assert index.found("revised.ti.") == {"1", "3"}
    assert connection.client.count(index=index.name)["_shards"]["total"] == 3
