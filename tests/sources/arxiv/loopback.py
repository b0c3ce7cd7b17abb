"""A loopback stand-in for arXiv's files, its OAI-PMH service and Semantic Scholar."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.sources.arxiv.papers import read, tar, tex

BY = "http://creativecommons.org/licenses/by/4.0/"
DEFAULT = "http://arxiv.org/licenses/nonexclusive-distrib/1.0/"
PAGE = 2


class Arxiv:
    def __init__(self):
        self.url = ""
        self.sources, self.records, self.citations = {}, {}, {}
        self.faults = []
        """Answers to give first, as status, headers and body."""
        self.requests = []

    def add(self, name, licence=BY, citations=0, category="cs.CV", versions=1):
        self.sources[name] = tar({"main.tex": tex(f"Paper {name}.")})
        self.records[name] = licence, category, versions
        self.citations[name] = citations

    @property
    def urls(self):
        return {"arxiv_url": self.url, "metadata_url": f"{self.url}/oai", "citations_url": self.url}

    def read(self, location, **settings):
        return read(location, **self.urls | settings)

    def asked(self, prefix):
        return [each for each in self.requests if each["path"].startswith(prefix)]

    def answer(self, path, query, body):
        if self.faults:
            return self.faults.pop(0)
        if path == "/paper/batch":
            counts = [self.citations[name.removeprefix("ARXIV:")] for name in body["ids"]]
            if not any(counts):
                return 400, {}, json.dumps({"error": "No valid paper ids given"})
            return 200, {}, json.dumps([{"citationCount": n} if n else None for n in counts])
        if path == "/oai":
            space = "http://www.openarchives.org/OAI/2.0/"
            return 200, {}, f'<OAI-PMH xmlns="{space}">{self._oai(query)}</OAI-PMH>'
        source = self.sources.get(path.removeprefix("/src/").split("v")[0], 404)
        return (source, {}, "") if isinstance(source, int) else (200, {}, source)

    def _oai(self, query):
        if query["verb"] == "GetRecord":
            name = query["identifier"].removeprefix("oai:arXiv.org:")
            if name not in self.records:
                return '<error code="idDoesNotExist"/>'
            return f"<GetRecord>{self._record(name, query['metadataPrefix'])}</GetRecord>"
        start = int(query.get("resumptionToken", 0))
        names = list(self.records)[start : start + PAGE]
        token = start + PAGE if start + PAGE < len(self.records) else ""
        records = "".join(self._record(name, "arXiv") for name in names)
        return f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>"

    def _record(self, name, prefix):
        licence, category, versions = self.records[name]
        people = "<author><keyname>Noether</keyname><forenames>Emmy</forenames></author>"
        fields = f"<authors>{people}</authors>"
        if prefix == "arXivRaw":
            fields = "<authors>Emmy Noether</authors>" + "<version/>" * versions
        return (
            f'<record><metadata><{prefix} xmlns="http://arxiv.org/OAI/{prefix}/"><id>{name}</id>'
            f"<title>On\n {name}</title>{fields}<categories>{category}</categories>"
            f"<license>{licence}</license></{prefix}></metadata></record>"
        )


@contextmanager
def serve(clock):
    arxiv = Arxiv()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            request = {"path": url.path, "query": query, "key": self.headers.get("x-api-key")}
            arxiv.requests.append(request | {"time": clock.time()})
            status, headers, body = arxiv.answer(url.path, query, json.loads(sent or "null"))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        arxiv.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield arxiv
        server.shutdown()
