"""What works in Kibana without the gateway. Kibana itself is not run: its import route is imitated."""

import json
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler

import pytest
from elasticsearch.dsl import Q, Search

from probmesh.cli.main import main
from tests.support.front import serving
from tests.support.indices import run

STRATEGY = "1. Sepsis/ or (neonat$ adj2 wheez$).ti.\n2. 1 not Animals/"


class Kibana(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(
            {"data_view": {}} if self.path.rpartition("/")[2] in self.server.objects else {"statusCode": 404}
        )

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        [file] = message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body
        ).get_payload()
        objects = {own["id"]: own for own in map(json.loads, file.get_payload().splitlines())}
        self.server.seen = (
            self.path,
            self.headers["kbn-xsrf"],
            self.headers["Authorization"],
            file.get_filename(),
        )
        if objects.keys() & self.server.objects.keys() and "overwrite=true" not in self.path:
            return self.answer({"success": False, "errors": [{"error": {"type": "conflict"}}]})
        self.server.objects |= objects
        return self.answer({"success": True})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


def scores(connection, index, **body):
    hits = connection.client.search(index=index.name, body=body)["hits"]["hits"]
    return pytest.approx({hit["_id"]: hit["_score"] for hit in hits}, rel=1e-5)


def test_translated_queries_work_as_a_body_and_as_a_filter(connection, index):
    body = json.loads(run(main, "translate", STRATEGY, "--min-probability", 0.3).stdout)
    assert scores(connection, index, **body) == (expected := index.scores(STRATEGY, min_probability=0.3))
    assert scores(connection, index, query={"bool": {"filter": [body["query"]]}}) == dict.fromkeys(
        expected, 0
    )


def test_a_clause_composes_with_the_clients_own_objects(connection, index):
    search = Search(using=connection.client, index=index.name).query(
        Q(index.open().translate(STRATEGY)) & ~Q("term", year=2022)
    )
    search.aggs.bucket("years", "terms", field="year")
    reply, expected = search.execute(), index.scores(STRATEGY)
    del expected["3"]
    assert {hit.meta.id: hit.meta.score for hit in reply} == pytest.approx(expected, rel=1e-5)
    assert {bucket.key for bucket in reply.aggregations.years} == {2002, 2019, 2020, 2021}


def test_saved_objects_hang_together_and_their_queries_run(connection, index):
    objects = list(map(json.loads, index.command("kibana", STRATEGY).stdout.splitlines()))
    assert [own["type"] for own in objects] == ["index-pattern", "search", *["lens"] * 4, "dashboard"]
    view, search, *charts, dashboard = (own["attributes"] for own in objects)
    known = {(own["type"], own["id"]) for own in objects}
    assert {(to["type"], to["id"]) for own in objects for to in own["references"]} < known
    panels = {
        f"{panel['panelIndex']}:{panel['panelRefName']}" for panel in json.loads(dashboard["panelsJSON"])
    }
    assert panels == {to["name"] for to in objects[-1]["references"]}
    assert (view["title"], search["sort"], "timeFieldName" in view) == (
        index.name,
        [["_score", "desc"]],
        False,
    )
    query = json.loads(search["kibanaSavedObjectMeta"]["searchSourceJSON"])["query"]["query"]
    assert scores(connection, index, query={"bool": {"must": [query]}}) == index.scores(STRATEGY)
    tops = {}
    for chart in charts:
        field = chart["state"]["datasourceStates"]["formBased"]["layers"]["main"]["columns"]["bucket"][
            "sourceField"
        ]
        reply = connection.client.search(
            index=index.name, query=query, aggs={"top": {"terms": {"field": field}}}
        )
        tops[chart["title"]] = reply["aggregations"]["top"]["buckets"][0]["key"]
    assert tops == {
        "Headings": "Sepsis",
        "Years": 2002,
        "Journals": "Invented Reports",
        "Who indexed": "predicted",
    }


def test_an_import_replaces_nothing_unless_it_is_told_to(index):
    with serving(Kibana, objects={}) as kibana:
        options = ["--kibana", f"{kibana.url}/s/library", "--api-key", "a2V5"]
        index.command("kibana", "Sepsis/", *options)
        assert kibana.seen == (
            "/s/library/api/saved_objects/_import",
            "true",
            "ApiKey a2V5",
            "probmesh.ndjson",
        )
        index.command("kibana", *options)
        assert len(kibana.objects) == 13
        assert "--overwrite" in index.command("kibana", "Sepsis/", *options, status=1).output
        index.command("kibana", "Sepsis/", *options, "--overwrite")
    assert "cannot reach Kibana" in index.command("kibana", *options, status=1).output
