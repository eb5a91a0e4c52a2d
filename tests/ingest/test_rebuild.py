import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from probmesh import EngineError
from probmesh.engine.address import Address
from probmesh.index import generations
from probmesh.index.catalog import open_index
from probmesh_indexer.citation import Citation, Deletion
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.rebuild import Rebuild
from probmesh_indexer.ingest.writer import Writer
from probmesh_indexer.readers.parcels import Parsed
from tests.support.records import TINY_VOCABULARY, article, article_set, deletion, predicted

RECORDS = "PMID- 1\nTI  - Old\nMH  - Firedrakes\n\nPMID- 2\nTI  - Dragons in the wild: a study of dragons\n"


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(generations, "_GRACE_S", 0.3)
    monkeypatch.setattr(generations, "_LONGEST_WAIT_S", 2)


def test_a_new_mesh_is_applied_while_searches_go_on(index, new_index, connection):
    files = index.file(RECORDS), index.file(article_set(article(3, "Old"), article(4), deletion(4)))
    index.ingest(*files, "--shards", 2)
    opened, done = index.open(), threading.Event()
    strategy, vocabulary = opened.read("old.ti."), index.file(TINY_VOCABULARY)

    def search():
        answers = []
        while not done.wait(0.02):
            with opened.search(strategy) as found:
                answers.append((found.index.concrete_name[-1], *sorted(found.identifiers())))
        return set(answers)

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(search)
        try:
            index.ingest("--rebuild", "--vocabulary", vocabulary)
        finally:
            done.set()
    assert searching.result() == {("1", "1", "3"), ("2", "1", "3")}
    scores = index.scores("exp Mythical Beasts/")
    assert scores["1"] == 1 > scores["2"] > 0.1
    (fresh := new_index()).ingest(*files, "--vocabulary", vocabulary)
    assert index.documents() == fresh.documents()
    assert connection.client.count(index=index.name)["_shards"]["total"] == 2


def test_loads_during_a_rebuild_are_carried_over_and_later_ones_refused(index, connection, monkeypatch):
    index.load(predicted(n, {"Asthma": 0.5}) for n in range(1, 4))
    connection.client.indices.put_alias(index=f"{index.name}.1", name=f"{index.name}-mine")
    writer = Writer(Job(Address(url=index.url), open_index(connection, index.name), "builtin"))
    shut_out = Rebuild._loads_shut_out

    def after_a_load(rebuild):
        writer.write(Parsed([Deletion("1"), Citation("9", "9", title="Late", terms={"D001249": 0.5})]))
        return shut_out(rebuild)

    monkeypatch.setattr(Rebuild, "_loads_shut_out", after_a_load)
    with index.open().search("Asthma/") as under_way:
        assert "Searches still use" in index.ingest("--rebuild", "--shards", 2).stderr
        assert set(under_way.identifiers()) == {"1", "2", "3"}
    assert index.found("Asthma/") == {"2", "3", "9"}
    assert list(connection.client.indices.get_alias(name=f"{index.name}-mine")) == [f"{index.name}.2"]
    with pytest.raises(EngineError, match="rebuilt"):
        writer.write(Parsed([Deletion("2")]))


def test_an_interrupted_rebuild_changes_nothing_and_can_be_run_again(index, connection, monkeypatch):
    index.load([predicted(1, {"Asthma": 0.5})])
    with monkeypatch.context() as patch:
        patch.setattr(generations, "promote", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        index.ingest("--rebuild", status=1)
    index.load([predicted(2, {"Asthma": 0.5})])
    assert "unfinished rebuild" in index.ingest("--rebuild", "--shards", 2, status=1).stderr
    index.ingest("--rebuild")
    assert index.found("Asthma/") == {"1", "2"}
    assert not connection.client.indices.exists(index=f"{index.name}.1")
