"""The `mesh` query, through the stock client and curl."""

import gzip
import json
import subprocess
from urllib.parse import urlencode

import pytest
import urllib3
from elasticsearch import BadRequestError, Elasticsearch, ElasticsearchWarning, NotFoundError, helpers
from hypothesis import given, settings
from hypothesis import strategies as st

STRATEGY = "Sepsis/ not Animals/"
MESH = {"mesh": {"query": STRATEGY}}
CUT = {"mesh": {"query": STRATEGY, "min_probability": 0.4}}


def scores(reply):
    return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]}


def alike(expected, factor=1):
    return pytest.approx({key: value * factor for key, value in expected.items()}, rel=1e-5)


def test_it_scores_as_the_command_does(client, index):
    assert scores(client.search(index=index.name, query=MESH)) == alike(index.scores(STRATEGY))
    assert list(scores(client.search(index=index.name, query={"mesh": STRATEGY}))) == ["7", "1", "3", "2"]
    binary = {"mesh": {"query": STRATEGY, "logic": "binary"}}
    assert scores(client.search(index=index.name, query=binary)) == {"1": 1, "7": 1}


@pytest.mark.parametrize(
    ("query", "factor"),
    [
        ({"bool": {"must": MESH, "boost": 3}}, 3),
        ({"bool": {"should": [MESH, MESH]}}, 2),
        ({"mesh": {"query": STRATEGY, "boost": 2, "_name": "ours"}}, 2),
        ({"dis_max": {"queries": [MESH]}}, 1),
        ({"boosting": {"positive": MESH, "negative": MESH, "negative_boost": 0.5}}, 0.5),
        ({"function_score": {"query": MESH, "functions": [{"filter": MESH, "weight": 4}]}}, 4),
        ({"script_score": {"query": MESH, "script": {"source": "_score * 5"}}}, 5),
    ],
)
def test_it_composes_with_other_queries(client, index, query, factor):
    assert scores(client.search(index=index.name, query=query)) == alike(index.scores(STRATEGY), factor)


def test_it_works_in_each_part_of_a_search(client, index):
    aggregations = {
        "mesh": {"filter": CUT, "aggs": {"kinds": {"filters": {"filters": {"mesh": {"mesh": "Humans/"}}}}}}
    }
    reply = client.search(
        index=index.name,
        post_filter=CUT,
        aggs=aggregations,
        rescore={"query": {"rescore_query": MESH, "query_weight": 0}},
        script_fields={
            "own": {"script": {"source": "params.query.mesh", "params": {"query": {"mesh": "kept"}}}}
        },
    )
    assert scores(reply) == alike(index.scores(STRATEGY, min_probability=0.4))
    assert reply["hits"]["hits"][0]["fields"] == {"own": ["kept"]}
    assert reply["aggregations"]["mesh"]["doc_count"] == 3
    assert reply["aggregations"]["mesh"]["kinds"]["buckets"]["mesh"]["doc_count"] == 2


def test_it_works_on_each_route(client, index, served, own_index):
    name = index.name
    assert client.count(index=name, query=CUT)["count"] == 3
    searches = [{"index": name}, {"query": CUT}, {}, {"size": 0}, {"index": [name]}, {"query": MESH}]
    totals = [
        own["hits"]["total"]["value"] for own in client.msearch(index=name, searches=searches)["responses"]
    ]
    assert totals == [3, 7, 4]
    assert client.explain(index=name, id="7", query=MESH)["matched"]
    assert client.indices.validate_query(index=name, query=MESH)["valid"]
    assert {hit["_id"] for hit in helpers.scan(client, {"query": CUT}, index=name)} == {"1", "3", "7"}
    template = {"query": {"bool": {"should": [{"mesh": "{{own}}"}, {"term": {"id": "{{odd}}"}}]}}}
    filled = client.search_template(
        index=name, source=template, params={"own": STRATEGY, "odd": "{{x}} {|y|}"}
    )
    assert scores(filled) == alike(index.scores(STRATEGY))
    in_url = urlencode({"source": json.dumps({"query": CUT}), "source_content_type": "application/json"})
    assert urllib3.request("GET", f"{served}/{name}/_count?{in_url}").json()["count"] == 3
    searches = [{"index": name}, {"source": template, "params": {"own": STRATEGY, "odd": "x"}}]
    assert scores(client.msearch_template(search_templates=searches)["responses"][0]) == scores(filled)
    rated = {
        "id": "a",
        "request": {"query": CUT},
        "ratings": [{"_index": f"{name}.1", "_id": "7", "rating": 1}],
    }
    assert (
        client.rank_eval(index=name, requests=[rated], metric={"mean_reciprocal_rank": {}})["metric_score"]
        == 1
    )
    assert client.update_by_query(index=name, query=CUT, script={"source": "ctx.op = 'noop'"})["noops"] == 3
    assert client.delete_by_query(index=name, query={"mesh": "Malaria/"})["total"] == 0
    copy = own_index({}, {}, dynamic=False).name
    assert client.reindex(source={"index": name, "query": CUT}, dest={"index": copy})["created"] == 3
    client.indices.update_aliases(
        actions=[{"add": {"index": f"{name}.1", "alias": f"{name}-cut", "filter": CUT}}]
    )
    assert client.count(index=f"{name}-cut")["count"] == 3


def test_other_indices_keep_their_own_field_called_mesh(client, index, own_index):
    other = own_index({"mesh": {"type": "keyword"}}, {"a": {"mesh": "istio"}}).name
    assert list(scores(client.search(index=other, query={"term": {"mesh": "istio"}}))) == ["a"]
    with pytest.raises(BadRequestError, match="has no MeSH terms"):
        client.search(index=other, query=MESH)
    with pytest.warns(ElasticsearchWarning, match="no MeSH terms"):
        assert scores(client.search(index=[other, index.name], query=MESH)) == alike(index.scores(STRATEGY))
    with pytest.raises(NotFoundError):
        client.search(index="no-such-index", query=MESH)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1. Sepsis/\n2. Sepsiss/\n3. 1 or 2", r"line 2: .* no heading .*Sepsiss.* Did you mean: Sepsis"),
        ("(Sepsis/", "never closed"),
        ("", "empty"),
        ({"query": "Sepsis/", "min_probability": 2}, "min_probability"),
        ({"query": "Sepsis/", "minimum": 2}, "unknown field `minimum`"),
        (7, "Expected `object`"),
    ],
)
def test_a_mistake_is_an_error_of_the_engines_kind(client, index, body, message):
    with pytest.raises(BadRequestError, match=message) as raised:
        client.search(index=index.name, query={"mesh": body})
    assert raised.value.body["status"] == 400
    assert raised.value.body["error"]["root_cause"][0]["type"] == raised.value.body["error"]["type"]


def test_a_strategys_warnings_reach_the_client(client, index):
    with pytest.warns(ElasticsearchWarning, match=r"unknown heading 'Z\?rich' matches nothing"):
        client.count(
            index=index.name, query={"mesh": {"query": "Sepsis/ or Zürich/", "ignore_unknown": True}}
        )


@pytest.mark.parametrize("compressed", [False, True])
def test_the_stock_client_loads_and_searches(served, index, own_index, compressed):
    client, name = (
        Elasticsearch(served, http_compress=compressed, request_timeout=120),
        own_index({}, {}).name,
    )
    documents = [{"_id": f"a/{n} ?é", "_source": {"query": MESH, "text": "x " * 300}} for n in range(400)]
    assert helpers.bulk(client, documents, index=name, refresh=True) == (400, [])
    assert client.get(index=name, id="a/7 ?é")["_source"] == documents[7]["_source"]
    assert client.exists(index=name, id="a/7 ?é")
    assert len(client.search(index=name, size=400)["hits"]["hits"]) == 400
    assert client.count(index=index.name, query=CUT)["count"] == 3


def test_curl_loads_and_searches_with_gzip(served, index, own_index):
    def curl(route, body):
        headers = [
            "-H",
            "Content-Type: application/json",
            "-H",
            "Content-Encoding: gzip",
            "-H",
            "Transfer-Encoding: chunked",
        ]
        command = ["curl", "--silent", "--compressed", *headers, "--data-binary", "@-", f"{served}/{route}"]
        return json.loads(
            subprocess.run(command, input=gzip.compress(body), capture_output=True, check=True).stdout
        )

    assert not curl(f"{own_index({}, {}).name}/_bulk", b'{"index": {}}\n{"a": 1}\n' * 500)["errors"]
    escaped = json.dumps({"query": CUT}).replace("mesh", "\\u006desh")
    assert curl(f"{index.name}/_count", escaped.encode())["count"] == 3


KEYS = "mesh query bool must should must_not filter term terms exists field value boost aggs index pit"
BODIES = st.recursive(
    st.sampled_from([None, 2, "", "mesh", "Sepsis", "Sepsis/ or", []]),
    lambda own: (
        st.dictionaries(st.sampled_from(KEYS.split()), own, min_size=1, max_size=2)
        | st.lists(own, max_size=2)
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(BODIES, st.sampled_from(["mesh", "term", "terms", "wildcard", "bool", "query_string"]), BODIES)
def test_no_body_makes_the_gateway_fail(served, index, rest, kind, value):
    query = {
        kind: {"mesh": value, "must": {"term": {"mesh": value}}, "fields": ["mesh"]}
        if kind != "mesh"
        else value
    }
    for body in (
        {"query": query},
        {"aggs": {"mesh": rest}},
        {"post_filter": {"mesh": "Sepsis/"}, "query": rest},
    ):
        reply = urllib3.request("POST", f"{served}/{index.name}/_search", json=body, timeout=120)
        assert reply.status == reply.json().get("status", 200)


def test_it_works_in_a_highlighter(client, index):
    highlight = {"fields": {"title": {"highlight_query": {"mesh": "wheezing.ti."}}}}
    (hit,) = client.search(index=index.name, query={"ids": {"values": ["5"]}}, highlight=highlight)["hits"][
        "hits"
    ]
    assert hit["highlight"] == {"title": ["Neonatal <em>wheezing</em>"]}
