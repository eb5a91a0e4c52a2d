"""TLS and credentials, through a proxy that guards the real engine."""

import base64
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
import urllib3

from probmesh.cli.main import main
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from tests.support.indices import run
from tests.support.records import predicted

PASSWORD = "s3c/r#t@word"
API_KEY = "c2VjcmV0OmtleQ=="
ACCEPTED = {f"ApiKey {API_KEY}", "Basic " + base64.b64encode(f"reader:{PASSWORD}".encode()).decode()}


class Guard(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authorization = self.headers.get("Authorization", "")
        status, content = 403, json.dumps({"error": {"type": "denied", "reason": authorization}}).encode()
        if authorization in ACCEPTED:
            headers = {"Content-Type": self.headers.get("Content-Type", "application/json")}
            reply = urllib3.request(
                self.command, self.server.upstream + self.path, body=body, headers=headers
            )
            status, content = reply.status, reply.data
            if self.path.startswith("/_search?"):
                content = json.dumps(json.loads(content) | self.server.overrides).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = forward

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def index(new_index):
    return new_index().load([predicted(1, {"Asthma": 0.5})])


@pytest.fixture
def guard(url, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Guard) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.upstream, server.overrides, server.ca_file = url, {}, tmp_path / "ca.pem"
        server.place = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()


def search(index, *options, status=0, env=None):
    result = run(
        main, "query", "Asthma/", "--format", "pmids", "--index", index.name, *options, status=status, env=env
    )
    assert "s3c" not in result.output
    assert API_KEY not in result.output
    return result


def test_ways_to_sign_in(index, guard):
    trusting = ["--ca-file", guard.ca_file]
    url = f"https://{guard.place}"
    results = [
        search(index, "--url", url, "--api-key", API_KEY, *trusting),
        search(index, "--url", url, "--username", "reader", "--password", PASSWORD, *trusting),
        search(index, "--url", f"https://reader:{PASSWORD}@{guard.place}/", *trusting),
        search(
            index,
            env={"PROBMESH_URL": url, "PROBMESH_API_KEY": API_KEY, "PROBMESH_CA_FILE": str(guard.ca_file)},
        ),
    ]
    assert [result.stdout for result in results] == ["1\n"] * 4


def test_tls_is_verified(index, guard):
    assert (
        "--ca-file" in search(index, "--url", f"https://{guard.place}", "--api-key", API_KEY, status=1).stderr
    )


def test_errors_hold_no_secret(index, guard):
    refused = search(
        index, "--url", f"https://{guard.place}", "--api-key", "s3cond", "--ca-file", guard.ca_file, status=1
    )
    assert "(403): denied: ApiKey ***" in refused.stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://reader:{PASSWORD}@127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach" in search(index, "--url", url, status=1).stderr
    assert "must look like" in search(index, "--url", f"reader:{PASSWORD}@127.0.0.1", status=1).stderr
    assert "s3c" not in repr(Address(url=url, password=PASSWORD))


def test_a_cloud_id_names_its_host():
    cloud_id = "name:" + base64.b64encode(b"example.invalid$search$kibana").decode()
    [node] = Connection(Address(cloud_id=cloud_id, api_key=API_KEY)).client.transport.node_pool.all()
    assert node.base_url == "https://search.example.invalid:443"


@pytest.mark.parametrize(
    ("overrides", "problem"),
    [
        ({"timed_out": True}, "timed out"),
        ({"_shards": {"total": 2, "successful": 1, "failed": 1}}, "only 1 of"),
    ],
)
def test_a_partial_answer_is_an_error(index, guard, overrides, problem):
    guard.overrides = overrides
    result = search(
        index, "--url", f"https://{guard.place}", "--api-key", API_KEY, "--ca-file", guard.ca_file, status=1
    )
    assert problem in result.stderr
    assert not result.stdout
