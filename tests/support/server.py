"""A loopback file server that can be told to misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def serving(files):
    """Answers each request with the next fault in `script`, and then with the right bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            content = files[self.path.removeprefix("/")]
            action = served.script.pop(0) if served.script else "right"
            self.send_response(404 if action == "404" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"cut": content[:99], "wrong": content.upper()}.get(action, content))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.script, served.requests = [], 0
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()
