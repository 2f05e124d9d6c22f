"""A local HTTP server that stands in for a remote service."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving(answer):
    """`answer(request)` gives (status, JSON, headers), but only once `script` is used up."""
    service = SimpleNamespace(requests=[], script=[], url=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            request = SimpleNamespace(path=self.path, headers=self.headers, text=sent)
            service.requests.append(request)
            scripted = service.script.pop(0) if service.script else None
            status, content, headers = scripted or answer(request)
            body = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, str(value))
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
