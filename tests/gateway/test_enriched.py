"""The gateway and its page, on an index of the user's own."""

import pytest
import urllib3
from elasticsearch import Elasticsearch

from tests.support.servers import gateway

DOCUMENTS = {
    "a/1": {"name": "Inhaled steroids for asthma in children", "price": 1},
    "b": {"name": "Asthma and wheezing in the elderly", "price": 9},
    "c": {"name": "Clavicle fractures", "price": 2},
}
STRATEGY = "exp Asthma/ or clavicle.ti."


def test_it_searches_and_reviews_an_enriched_index(own_index):
    own = own_index({"name": {"type": "text"}, "price": {"type": "integer"}}, DOCUMENTS)
    own.ingest("--enrich", "--title-field", "name")
    expected = own.scores(STRATEGY)
    assert expected.keys() == DOCUMENTS.keys()
    with gateway(*own.options) as served:

        def ask(route, **more):
            reply = urllib3.request(
                "POST", f"{served}/_probmesh/api/{route}", json={"strategy": STRATEGY, **more}, timeout=60
            )
            assert reply.status == 200, reply.data
            return reply.json()

        query = {"bool": {"must": {"mesh": STRATEGY}, "filter": {"range": {"price": {"lt": 5}}}}}
        cheap = Elasticsearch(served).search(index=own.name, query=query)["hits"]["hits"]
        assert {hit["_id"]: hit["_score"] for hit in cheap} == pytest.approx(
            {key: expected[key] for key in ("a/1", "c")}, abs=1e-3
        )
        hits = ask("hits")["hits"]
        assert [hit["title"] for hit in hits] == [DOCUMENTS[key]["name"] for key in expected]
        assert all(hit["reasons"] for hit in hits)
        assert ask("curve")["points"]
        assert len(ask("lines")) == 1
        assert ask("explain", id="a/1")["title"] == DOCUMENTS["a/1"]["name"]
        assert ask("question")["title"] in {DOCUMENTS[key]["name"] for key in ("a/1", "b")}
        ask("answer", id="a/1", term="Asthma", verdict="yes", reviewer="tester")
    assert own.scores("Asthma/")["a/1"] == 1
