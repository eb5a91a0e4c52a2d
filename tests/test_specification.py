"""Every kind of request that probmesh sends to Elasticsearch, against Elastic's specification."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
import urllib3

import probmesh
from probmesh_indexer.cli.model import main as model_command
from tests.support.front import front
from tests.support.indices import run
from tests.support.records import article_set, deletion
from tests.support.servers import gateway
from tests.support.specification import Mismatch, Specification

ROOT = Path(__file__).parents[1]
STRATEGY = """1. exp *Fractures, Bone/su or Clavicle/ or su.fs.
2. ((collarbone or clavic$ or "collar bone" or "shoulder girdle") adj3 (fractur$ or br?ke#)).mp.
3. (plate fixation or wom#n).ti,ab,kw. or Smith J$.au.
4. exp Animals/ not (Humans/ or patient$.hw.)
5. (1 or 2 or 3) not 4
6. limit 5 to (english language and yr="2000-2030" and abstracts)"""


@pytest.fixture(scope="module")
def specification():
    if not (package := os.environ.get("PROBMESH_TEST_SPECIFICATION")):
        pytest.skip("`make test` fetches the specification")
    return Specification(ROOT / package)


@pytest.mark.parametrize(
    "fault",
    [
        {"rank_feature": {"field": "a", "log": {}}},
        {"bool": {"should": [{"intervals": {"a": {"regexp": {"pattern": "a", "max_expansions": 9}}}}]}},
        {"function_score": {"boost_mode": "swap"}},
        probmesh.translate("(a adj2 b).ti.", engine="opensearch"),
    ],
)
def test_a_faulty_query_is_noticed(specification, fault):
    with pytest.raises(Mismatch):
        specification.check_query(fault)


def test_all_requests_are_as_specified(specification, url, index, own_index):
    with front(url) as engine:
        ours = replace(index, url=engine.url)
        ours.ingest(ROOT / "examples" / "citations.jsonl", ours.file(article_set(deletion(5)), ".xml"))
        known = ours.file("invented-02\n10.1000/x\n")
        ours.command(
            "query", STRATEGY, "--recall", 0.5, "--known", known, "--exclude", known, "--report", "a"
        )
        ours.command("query", STRATEGY, "--logic", "binary", "--format", "pmids")
        ours.command("explain", STRATEGY)
        ours.command("explain", STRATEGY, "--pmid", "invented-02")
        for options in ([STRATEGY], ["--below-f1", 0.9, STRATEGY]):
            run(model_command, "review", "queue", *options, *ours.options)
        sheet = ours.file("pmid,term,answer\ninvented-03,Clavicle,yes\n")
        for command in (["apply", sheet], ["export", "--citations"], ["undo", sheet]):
            run(model_command, "review", *command, *ours.options)
        ours.ingest("--rebuild")
        own = replace(own_index({"title": {"type": "text"}}, {"1": {"title": "Asthma"}}), url=engine.url)
        own.ingest("--enrich", "--title-field", "title")
        own.command("query", "Asthma/ or (i v adj2 drug$).ti.")
        with gateway("--url", engine.url, "--index", index.name) as served:
            for route in ("about", "hits", "curve", "question"):
                reply = urllib3.request(
                    "POST", f"{served}/_probmesh/api/{route}", json={"strategy": STRATEGY}
                )
                assert reply.status == 200
            snapshot = urllib3.request("POST", f"{served}/{index.name}/_pit?keep_alive=1m").json()["id"]
            query = {
                "bool": {
                    "should": [
                        {"mesh": {"query": STRATEGY, "boost": 2, "_name": "a"}},
                        {"term": {"mesh": "Humans"}},
                    ]
                }
            }
            for route, body in {
                "_search": {"query": query, "pit": {"id": snapshot}},
                f"{index.name}/_search/template": {"source": json.dumps({"query": query})},
            }.items():
                assert urllib3.request("POST", f"{served}/{route}", json=body).status == 200
    endpoints = {specification.check(own.method, own.target, own.body) for own in engine.requests}
    assert endpoints >= {
        "bulk",
        "search",
        "mget",
        "open_point_in_time",
        "indices.create",
        "indices.put_mapping",
    }
    assert endpoints >= {"scroll", "indices.update_aliases", "indices.get", "render_search_template"}
