import gzip
import json
import threading
from datetime import date
from http.server import ThreadingHTTPServer
from itertools import pairwise

import pytest

from probmesh_indexer.sources import eutils
from tests.support.nlm import Nlm
from tests.support.records import TINY_VOCABULARY, article, article_set, deletion


@pytest.fixture
def nlm(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Nlm) as server:
        server.files, server.entered, server.faults, server.log = {}, {}, [], []
        server.most_listed = eutils.MOST_LISTED
        for name in ("eutils", "pubmed", "mesh"):
            monkeypatch.setenv(
                f"PROBMESH_{name.upper()}_URL", f"http://127.0.0.1:{server.server_port}/{name}"
            )
        monkeypatch.setenv("NCBI_API_KEY", "secret")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()


def publish(nlm, number, *records):
    folder = "baseline" if number < 3 else "updatefiles"
    nlm.files[f"/pubmed/{folder}/pubmed26n{number:04}.xml.gz"] = gzip.compress(article_set(*records).encode())


def test_the_baseline_and_then_only_new_updates(index, nlm):
    publish(nlm, 1, article(1), article(2))
    publish(nlm, 2, article(3))
    publish(nlm, 3, article(1, "Revised"), deletion(2))
    nlm.faults += ["cut short", "damaged", "429"]
    index.ingest("nlm:baseline", "nlm:updates")
    assert (index.found("Humans/"), index.found("revised.ti.")) == ({"1", "3"}, {"1"})
    publish(nlm, 4, article(4))
    nlm.log.clear()
    index.ingest("nlm:updates")
    assert [path[-11:] for path, _, _ in nlm.log if path.endswith(".gz")] == ["0004.xml.gz"]
    assert index.found("Humans/") == {"1", "3", "4"}


def test_a_file_that_fails_its_checksum_is_not_loaded_and_is_fetched_next_time(index, nlm):
    publish(nlm, 3, article(1))
    publish(nlm, 4, article(2))
    nlm.faults += ["damaged"] * 3
    assert "pubmed26n0003.xml.gz: 3 downloads did not match" in index.ingest("nlm:updates", status=1).stderr
    assert index.found("Humans/") == {"2"}
    assert "Skipping 1 of 2" in index.ingest("nlm:updates").stderr
    assert index.found("Humans/") == {"1", "2"}


def test_an_index_that_is_made_again_is_filled_again(index, nlm, connection):
    publish(nlm, 3, article(1))
    index.ingest("nlm:updates")
    connection.client.indices.delete(index=f"{index.name}.1")
    assert "1 added" in index.ingest("nlm:updates").stderr


def test_a_query_with_more_hits_than_pubmed_lists(index, nlm, monkeypatch):
    nlm.most_listed = 150
    monkeypatch.setattr(eutils, "MOST_LISTED", 150)
    nlm.entered = {pmid: date(1800 + pmid // 2, 1, 1) for pmid in range(1, 401)}
    nlm.faults += ["429", "200 with an error", "cut short"]
    errors = index.ingest("pubmed:falls & zzz[tiab]").stderr
    assert index.found("Humans/") == set(map(str, nlm.entered))
    assert "could not use 'zzz'" in errors
    assert "disclaimer" in errors
    assert "secret" not in errors
    assert nlm.log[0][1]["term"] == "falls & zzz[tiab]"
    assert {(form["tool"], form["api_key"]) for _, form, _ in nlm.log} == {("probmesh", "secret")}
    assert min(later[2] - earlier[2] for earlier, later in pairwise(nlm.log)) >= 0.1


def test_hits_that_cannot_all_be_listed_are_an_error(index, nlm):
    nlm.most_listed, nlm.entered = 2, dict.fromkeys((1, 2, 3), date(2020, 1, 1))
    assert "counts 3 citations for the query, and listed 2" in index.ingest("pubmed:x", status=1).stderr


def test_a_listed_study_that_pubmed_lacks_is_rejected(index, nlm, tmp_path):
    nlm.entered = {1: date(2020, 1, 1)}
    index.ingest(f"pmids:{index.file('1, 2, 10.1000/x')}", "--rejects", tmp_path / "rejects", status=1)
    rejects = map(json.loads, (tmp_path / "rejects").read_text().splitlines())
    assert ({reject["record"] for reject in rejects}, index.found("Humans/")) == ({"2", "10.1000/x"}, {"1"})


def test_the_current_mesh(index, nlm):
    source = index.file('{"pmid": 1, "title": "x", "terms": {"D900002": 0.5}}')
    nlm.files = {"/mesh/desc2030.gz": b"", "/mesh/desc2031.gz": b"<html>Page not found</html>"}
    assert "not a gzip file" in index.ingest(source, "--vocabulary", "nlm:mesh", status=1).stderr
    nlm.files["/mesh/desc2031.gz"] = gzip.compress(TINY_VOCABULARY.encode())
    index.ingest(source, "--vocabulary", "nlm:mesh")
    assert index.found("exp Mythical Beasts/") == {"1"}
