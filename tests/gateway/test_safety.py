import gzip
import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import trustme
import urllib3

from probmesh.cli.main import main
from tests.support.front import front
from tests.support.indices import run
from tests.support.servers import free_port, gateway

COUNT = json.dumps({"query": {"mesh": "Sepsis/"}}).encode()


@pytest.fixture(scope="module")
def engine(index):
    with front(index.url) as engine:
        yield engine


@pytest.fixture(scope="module")
def served(engine, index):
    url, options = engine.url.replace("//", "//owner:secret@"), ["--max-body", 1, "--allow-host", "Gateway"]
    with gateway("--url", url, "--index", index.name, *options, PROBMESH_API_KEY="b3du") as served:
        yield served


@pytest.fixture
def send(served, engine):
    def send(method, target, body=None, **headers):
        engine.requests.clear()
        connection = http.client.HTTPConnection(served.removeprefix("http://"))
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, target, body, {"Content-Type": "application/json"} | named)
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    yield send
    engine.refuse = lambda request: None


def test_it_listens_on_loopback(served):
    port = int(served.rpartition(":")[2])
    assert {
        c.laddr.ip for c in psutil.net_connections() if c.laddr.port == port and c.status == "LISTEN"
    } == {"127.0.0.1"}


def test_other_requests_arrive_as_they_were_sent(send, engine, index):
    send("GET", "/")
    body, target = (
        b'{ "size":1.0e0 , "_source":"mesh", "query" : {"match_all":{}}}',
        f"/{index.name}%2C{index.name}/_search?a%20b=%2F",
    )
    vendor = "application/vnd.elasticsearch+json; compatible-with=8"
    send("POST", target, body, X_Opaque_Id="7", Accept=vendor, Connection="X-Private", X_Private="1")
    noted = engine.requests[-1]
    assert (noted.target, noted.body, noted.headers["X-Opaque-Id"], noted.headers["Accept"]) == (
        target,
        body,
        "7",
        vendor,
    )
    assert "X-Private" not in noted.headers


@pytest.mark.parametrize("credentials", [None, "ApiKey Y2FsbGVy"])
def test_only_the_callers_credentials_are_sent(send, engine, index, credentials):
    headers = {"Authorization": credentials} if credentials else {}
    for target, body in [
        (f"/{index.name}/_count", COUNT),
        ("/_probmesh/api/hits", b'{"strategy": "Sepsis/"}'),
    ]:
        assert send("POST", target, body, **headers).status == 200
        assert len(engine.requests) > 1
        assert {request.headers["Authorization"] for request in engine.requests} == {credentials}


def test_searching_only_reads(send, engine, index):
    for route in ("about", "hits", "curve", "lines", "export", "question"):
        assert send("POST", f"/_probmesh/api/{route}", b'{"strategy": "Sepsis/"}').status == 200
        routes = {request.target.partition("?")[0].rpartition("/")[2] for request in engine.requests}
        assert routes <= {"_mapping", "_pit", "_search", "_count"}


@pytest.mark.parametrize("hidden", [200, 403])
def test_the_engines_refusals_reach_the_caller(send, engine, index, own_index, hidden):
    engine.refuse = lambda request: 401
    for target in (f"/{index.name}/_count", "/_probmesh/api/about"):
        reply = send("POST", target, COUNT if "count" in target else b"{}")
        assert (reply.status, reply.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    other = own_index({"mesh": {"type": "keyword"}}, {"a": {"mesh": "istio"}}).name
    engine.refuse = lambda request: "filter_path" in request.target and hidden
    assert send("POST", f"/{index.name}/_count", b'{"query": {"term": {"mesh": "Sepsis"}}}').status == 403
    assert (
        json.loads(send("POST", f"/{other}/_count", b'{"query": {"term": {"mesh": "istio"}}}').body)["count"]
        == 1
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Host": "rebound.test"},
    ],
)
def test_other_sites_pages_reach_nothing(send, engine, index, headers):
    for target in (f"/{index.name}/_delete_by_query", "/_probmesh/api/answer"):
        assert send("POST", target, COUNT, **headers).status == 403
        assert not engine.requests


def test_its_own_page_and_allowed_names_are_served(send, served):
    assert send("POST", "/_probmesh/api/about", b"{}", Origin=served).status == 200
    assert send("GET", "/", Host="gateway:9280").status == send("GET", "/", Host="[::1]:9280").status == 200
    assert (
        send("GET", "/", Accept="text/html", Sec_Fetch_Site="cross-site").headers["Location"] == "/_probmesh/"
    )


def test_a_request_cannot_choose_another_upstream(send, engine, index):
    with front(index.url) as other:
        place = other.url.removeprefix("http://")
        for target in (f"{other.url}/_count", f"//{place}/_count", f"/@{place}/", "/a/../../b"):
            send("GET", target, Host=place)
        assert not other.requests


@pytest.mark.parametrize(
    ("body", "encoding", "status"),
    [
        (COUNT + b" " * (1 << 20), "identity", 413),
        (gzip.compress(b" " * (1 << 26)), "gzip", 413),
        (gzip.compress(COUNT)[:-9], "gzip", 400),
        (gzip.compress(COUNT[:9]) + gzip.compress(COUNT[9:]), "gzip", 200),
        (b'{"query":' + b'{"bool":{"must":' * 200 + b'{"mesh":"a"}' + b"}}" * 200 + b"}", "identity", 400),
        (b'{"mesh":' * 50_000, "identity", 400),
        (b'{"query": {"mesh": "\\ud800"}}', "identity", 400),
    ],
    ids=range(7),
)
def test_bodies_have_limits(send, index, body, encoding, status):
    reply = send("POST", f"/{index.name}/_count", body, Content_Encoding=encoding)
    assert (reply.status, json.loads(reply.body).get("status", 200)) == (status, status)


def test_a_bulk_load_may_be_larger(send, own_index):
    body = b'{"index": {}}\n{"a": "%s"}\n' % (b"x " * (1 << 20))
    assert not json.loads(send("POST", f"/{own_index({}, {}).name}/_bulk", body).body)["errors"]


def test_concurrent_callers_get_their_own_answers(served, index):
    def count(name):
        return urllib3.request(
            "POST", f"{served}/{index.name}/_count", json={"query": {"mesh": f"{name}/"}}, timeout=120
        ).json()["count"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, ["Sepsis", "Asthma", "Humans"] * 10)) == [5, 1, 2] * 10


def test_tls_and_health(send, tmp_path):
    assert send("GET", "/_probmesh/health").status == 200
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pem")
    pool = urllib3.PoolManager(ca_cert_data=authority.cert_pem.bytes().decode(), retries=False)
    with gateway("--url", f"http://127.0.0.1:{free_port()}", "--tls-cert", pem) as served:
        assert served.startswith("https://")
        assert pool.request("GET", f"{served}/_probmesh/health").status == 503
        assert "cannot reach" in pool.request("GET", f"{served}/_search").json()["error"]["reason"]


def test_a_port_in_use_is_named(served, index):
    assert (
        "cannot listen"
        in run(main, "serve", *index.options, "--port", served.rpartition(":")[2], status=1).output
    )
