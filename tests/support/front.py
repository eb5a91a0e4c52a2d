"""A front for the real engine that notes each request, and has the routes that only Elasticsearch has."""

import gzip
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

from probmesh.engine.flavours import plain_media_type


@dataclass
class Noted:
    method: str
    target: str
    headers: Message
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Noted(self.command, self.path, self.headers, body))
        if refusal := self.server.refuse(self.server.requests[-1]):
            failure = {"error": {"type": "security_exception", "reason": "no"}}
            return self.answer(refusal, json.dumps({} if refusal == 200 else failure).encode())
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        (route, _, parameters), headers = self.path.partition("?"), {}
        target = self.path
        if route.endswith("/_async_search"):
            target, headers = route.replace("_async_search", "_search"), {"X-Elasticsearch-Async-Id": "7"}
        elif route.endswith("/_pit") and not self.server.is_elasticsearch:
            target = route.replace("_pit", "_search/point_in_time") + f"?{parameters}"
            body = body and json.dumps({"pit_id": [json.loads(body)["id"]]})
        media_type = plain_media_type(self.headers.get("Content-Type", "application/json"))
        reply = urllib3.request(
            self.command,
            self.server.upstream + target,
            body=body,
            headers={"Content-Type": media_type},
            timeout=300,
        )
        content = reply.data
        if reply.status == 200 and headers:
            content = b'{"is_running": false, "response": %s}' % content
        elif route.endswith("/_pit"):
            content = content.replace(b'"pit_id"', b'"id"')
        return self.answer(reply.status, content, headers)

    def answer(self, status, content, headers=None):
        self.send_response(status)
        usual = {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            "X-Elastic-Product": "Elasticsearch",
        }
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = forward

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(handler, **attributes):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(attributes, url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()


def front(url):
    """Set `refuse` to a function from a noted request to a status, to act as the engine's security.

    With 200 the answer is empty, as Elasticsearch's is for indices that the caller may not see.
    """
    is_elasticsearch = "X-Elastic-Product" in urllib3.request("GET", url).headers
    return serving(
        _Handler, upstream=url, requests=[], refuse=lambda request: None, is_elasticsearch=is_elasticsearch
    )
