"""A programmable web site on loopback."""

import contextlib
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"


@dataclass
class Seen:
    path: str
    headers: Message
    time: float
    body: bytes


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def page(title, *links):
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in links)
    return (
        f"<!doctype html><title>{title}</title><nav>{anchors}</nav>"
        f"<main><h1>{title}</h1><p>This is the text of {title}, written out at some length.</p></main>"
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.seen.append(Seen(self.path, self.headers, time.monotonic(), self.body))
        routes = site.routes
        reply = routes.get(self.path) or routes.get(self.path.partition("?")[0]) or routes.get("*")
        reply = reply(self) if callable(reply) else reply or Reply("<h1>Not found</h1>", 404)
        if reply is None:  # The route has used the socket itself.
            self.close_connection = True
        else:
            self.send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = do_OPTIONS = do_GET

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, values in {
            "Content-Type": reply.type,
            "Content-Length": len(body),
            # Without a lifetime, aget would ask a local server again every time.
            "Cache-Control": "max-age=86400",
            **reply.headers,
        }.items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Site:
    """`site["/path"]` takes HTML, a `Reply`, or a function of the request that returns either."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes, self.seen, self.closing = {}, [], threading.Event()
        self._server = Server((host, 0), Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host, self.port = host, self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def __setitem__(self, path, reply):
        self.routes[path] = reply

    def __call__(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        return [request.path for request in self.seen]

    def has_seen(self, count):
        """A condition to wait for."""
        return lambda: len(self.seen) >= count

    def stall(self, request):
        """A route that never answers."""
        self.closing.wait(600)


def own_names():
    """Names for 127.0.0.1 that do not say so."""
    rows = (line.partition("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines())
    return [name for row in rows if row[:1] == ["127.0.0.1"] for name in row[1:] if "localhost" not in name]


def wait_until(condition, seconds=120):
    """By the real clock, which `support.clock` does not move."""
    deadline = time.perf_counter() + seconds
    while not condition():
        assert time.perf_counter() < deadline, "the condition never held"
        time.sleep(0.02)


def tree_of_pages(site, count):
    """`/0` to `/COUNT-1`, each with three children and a link back to the top."""
    for number in range(count):
        children = [f"/{child}" for child in range(3 * number + 1, min(3 * number + 4, count))]
        site[f"/{number}"] = page(f"Page {number}", "/0", *children)
    return site("/0")
