"""Requests in the shape that Kibana's Discover gives them."""

import pytest
from elasticsearch import BadRequestError, Elasticsearch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.front import front
from tests.support.servers import gateway

NAMES = ["Sepsis", "Animals", "Humans", "Infant, Newborn", "Asthma"]


@pytest.fixture(scope="module")
def client(index):
    with front(index.url) as engine, gateway("--url", engine.url) as served:
        yield Elasticsearch(served, request_timeout=120)


def is_(value, field="mesh", kind="term"):
    return {
        "bool": {
            "should": [{kind: {field: {"value": value} if kind == "term" else value}}],
            "minimum_should_match": 1,
        }
    }


def not_(clause):
    return {"bool": {"must_not": clause}}


def any_(*clauses):
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}}


def discover(client, index, **occurrences):
    reply = client.async_search.submit(
        index=index.name,
        wait_for_completion_timeout="1m",
        size=500,
        sort=[{"_score": {"order": "desc"}}],
        track_total_hits=False,
        version=True,
        source=False,
        stored_fields=["*"],
        fields=[{"field": "*"}],
        highlight={"pre_tags": ["@kibana-highlighted-field@"], "post_tags": ["@/"], "fields": {"*": {}}},
        query={"bool": {"must": [], "filter": [], "should": [], "must_not": []} | occurrences},
    )
    assert reply.meta.headers["X-Elasticsearch-Async-Id"]
    assert not reply["response"]["_shards"]["failed"]
    return pytest.approx({hit["_id"]: hit["_score"] for hit in reply["response"]["hits"]["hits"]}, rel=1e-5)


@pytest.mark.parametrize("occurrence", ["must", "filter"])
@pytest.mark.parametrize("kind", ["term", "match_phrase", "match"])
def test_kql_is_one_formula(client, index, occurrence, kind):
    kql = {"bool": {occurrence: [is_("Sepsis", kind=kind), not_(is_("Animals", kind=kind))]}}
    assert discover(client, index, **{occurrence: [kql]}) == index.scores("Sepsis/ not Animals/")


def test_filter_pills_and_other_fields_join_the_formula(client, index):
    recent, neonatal = {"range": {"year": {"gte": 2019}}}, is_("neonatal", "title", "match")
    found = discover(
        client,
        index,
        filter=[any_(is_("sepsis"), neonatal), recent],
        must_not=[{"match_phrase": {"mesh": "Mice"}}],
    )
    assert found == index.scores('1. (Sepsis/ or neonatal.ti.) not Mice/\n2. 1 and "2019-2030".yr.')


@pytest.mark.parametrize(
    ("clause", "strategy"),
    [
        (is_("exp Sepsis"), "exp Sepsis/"),
        (is_("Newborn Infant"), "Infant, Newborn/"),
        (is_("Wounds and Injuries"), '"Wounds and Injuries"/'),
        (is_("sepsis NOT mice"), "sepsis NOT mice"),
        (is_("Sepsis[mh] NOT mice[tiab]"), "Sepsis[mh] NOT mice[tiab]"),
        (is_("1. Sepsis/\n2. (neonat$ adj2 infect$).tw.\n3. 1 and 2"), "Sepsis/ and neonat$.tw."),
        (is_("1. Sepsis/ 2. Animals/ 3. 1 not 2"), "Sepsis/ not Animals/"),
        ({"wildcard": {"mesh": {"value": "Shock*"}}}, "Shock, Septic/"),
        ({"query_string": {"fields": ["mesh"], "query": "Shock*"}}, "Shock, Septic/"),
        ({"terms": {"mesh": ["Asthma", "Mice"]}}, "Asthma/ or Mice/"),
        ({"bool": {"filter": [is_("Sepsis")], "must_not": is_("Mice"), "_name": "a"}}, "Sepsis/ not Mice/"),
    ],
)
def test_a_value_is_a_heading_or_a_strategy(client, index, clause, strategy):
    assert discover(client, index, must=[clause]) == index.scores(strategy)


def trees():
    leaves = st.sampled_from([(is_(name), f"{name}/") for name in NAMES])

    def join(one, other, operator):
        clause = {"and": {"bool": {"filter": [one[0], other[0]]}}, "or": any_(one[0], other[0])}
        return clause.get(
            operator, {"bool": {"must": [one[0], not_(other[0])]}}
        ), f"({one[1]} {operator} {other[1]})"

    return st.recursive(
        leaves, lambda own: st.builds(join, own, own, st.sampled_from(["and", "or", "not"])), max_leaves=6
    )


@settings(max_examples=30)
@given(trees())
def test_any_kql_ranks_as_its_strategy_does(client, index, tree):
    assert discover(client, index, filter=[tree[0]]) == index.scores(tree[1])


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        (is_("Sepsiss"), "Did you mean: Sepsis"),
        ({"query_string": {"query": 'mesh:"Sepsis" AND year:2020'}}, "switch to KQL"),
        ({"regexp": {"mesh": "Sep.*"}}, "no regexp query"),
        ({"wildcard": {"mesh": "*sis"}}, "only at its end"),
    ],
)
def test_what_cannot_be_answered_is_never_an_empty_list(client, index, clause, message):
    with pytest.raises(BadRequestError, match=message):
        discover(client, index, must=[clause])


def test_the_field_is_offered_with_completion_and_top_values(client, index):
    for fields in ("*", "mesh"):
        capabilities = client.perform_request("GET", f"/{index.name}/_field_caps", params={"fields": fields})
        assert capabilities["fields"]["mesh"]["keyword"]["aggregatable"]
    assert client.terms_enum(index=index.name, field="mesh", string="seps")["terms"][0] == "Sepsis"
    assert "exp Neoplasms" in client.terms_enum(index=index.name, field="mesh", string="exp tumors")["terms"]
    top = client.search(index=index.name, size=0, aggs={"top": {"terms": {"field": "mesh"}}})
    assert top["aggregations"]["top"]["buckets"][0] == {"key": "Sepsis", "doc_count": 4}


def test_a_report_searches_at_a_point_in_time(client, index):
    snapshot = client.open_point_in_time(index=index.name, keep_alive="1m")["id"]
    hits = client.search(pit={"id": snapshot}, query=not_(is_("Sepsis")))["hits"]["hits"]
    assert {hit["_id"] for hit in hits} == {"1", "2", "3", "4", "5"}
    client.close_point_in_time(id=snapshot)
