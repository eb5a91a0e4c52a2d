"""A local server that behaves as NLM's documents say that its own do."""

import gzip
import hashlib
import json
import time
from datetime import date
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from tests.support.records import article, article_set


class Nlm(BaseHTTPRequestHandler):
    """Its server has `files` by path, PubMed as `entered` (a date by PMID), `faults` to play, and a `log`."""

    def do_GET(self):
        self.server.log.append((self.path, {}, time.monotonic()))
        files = self.server.files
        if self.path.endswith("/"):
            names = [path.removeprefix(self.path) for path in files if path.startswith(self.path)]
            self.answer("".join(f'<a href="{name}">{name}</a>' for name in names).encode())
        elif self.path.endswith(".md5"):
            path = self.path.removesuffix(".md5")
            self.answer(f"MD5({path.rpartition('/')[2]})= {hashlib.md5(files[path]).hexdigest()}\n".encode())
        else:
            self.answer(files[self.path], may_fail=True)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.log.append((self.path, form, time.monotonic()))
        entered = self.server.entered
        if self.path.endswith("efetch.fcgi"):
            wanted = [pmid for pmid in map(int, form["id"].split(",")) if pmid in entered]
            self.answer(article_set(*map(article, wanted)).encode(), may_fail=True)
            return
        first, last = (
            date(*map(int, form.get(name, default).split("/")))
            for name, default in (("mindate", "1/1/1"), ("maxdate", "9999/1/1"))
        )
        hits = [pmid for pmid, day in entered.items() if first <= day <= last]
        listed = "".join(
            f"<Id>{pmid}</Id>" for pmid in hits[: min(int(form["retmax"]), self.server.most_listed)]
        )
        errors = "<ErrorList><PhraseNotFound>zzz</PhraseNotFound></ErrorList>" * ("zzz" in form["term"])
        self.answer(
            f"<eSearchResult><Count>{len(hits)}</Count><IdList>{listed}</IdList>{errors}</eSearchResult>".encode()
        )

    def answer(self, content, may_fail=False):
        fault = self.server.faults.pop(0) if may_fail and self.server.faults else None
        if fault in ("429", "200 with an error"):
            content = json.dumps({"error": "API rate limit exceeded", "api-key": "secret"}).encode()
        elif fault == "damaged":
            content = gzip.compress(article_set(article(666)).encode())
        self.send_response(429 if fault == "429" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:-20] if fault == "cut short" else content)

    def log_message(self, *arguments):
        pass
