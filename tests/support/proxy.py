"""A proxy on loopback that speaks HTTP and SOCKS5, and reaches only the sites that it is given."""

import base64
import contextlib
import select
import socket
import socketserver
import ssl
import threading
from urllib.parse import urlsplit

import trustme


def server_context(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return context


def trusted_authority(folder, monkeypatch):
    root = trustme.CA()
    root.cert_pem.write_to_path(folder / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
    return root


class Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.proxy = self.server.proxy
        with contextlib.suppress(OSError, ValueError):
            first = self.rfile.read(1)
            self.socks() if first == b"\x05" else self.http(first + self.rfile.readline())

    def http(self, line):
        method, target, _ = line.decode().split()
        head = []
        while (header := self.rfile.readline()).strip():
            head.append(header)
        logins = [base64.b64decode(h.split()[-1]) for h in head if h.lower().startswith(b"proxy-auth")]
        if self.proxy.login and logins != [self.proxy.login.encode()]:
            return self.refuse(407, "Proxy-Authenticate: Basic realm=test")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not (site := self.proxy.find(url.hostname, url.port)):
            return self.refuse(403, "X-Proxy-Error: blocked-by-allowlist")
        if method == "CONNECT":
            self.request.sendall(b"HTTP/1.1 200 Connection established\r\nVia: test\r\n\r\n")
            return self.relay(site)
        kept = b"".join(h for h in head if not h.lower().startswith((b"proxy-", b"connection")))
        return self.relay(
            site, f"{method} {url.path} HTTP/1.1\r\n".encode() + kept + b"Connection: close\r\n\r\n"
        )

    def refuse(self, status, header):
        head = f"HTTP/1.1 {status} No\r\n{header}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
        self.request.sendall(head.encode())

    def socks(self):
        read, send = self.rfile.read, self.request.sendall
        counted = lambda: read(read(1)[0])  # noqa: E731
        method = 2 if self.proxy.login else 0
        if method not in counted():
            return send(b"\x05\xff")
        send(bytes([5, method]))
        if method:
            read(1)
            is_wrong = b":".join([counted(), counted()]) != self.proxy.login.encode()
            send(bytes([1, is_wrong]))
            if is_wrong:
                return None
        host = counted().decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        site = self.proxy.find(host, int.from_bytes(read(2)))
        send(bytes([5, 0 if site else 2, 0, 1]) + bytes(6))
        return site and self.relay(site)

    def relay(self, site, forwarded=b""):
        with socket.create_connection((site.host, site.port)) as far:
            far.sendall(forwarded)
            ends = {far: self.request, self.request: far}
            while ready := select.select(list(ends), [], [], 30)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                if forwarded and ready[0] is far:  # The next request may be for another site.
                    data, forwarded = data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1), b""
                ends[ready[0]].sendall(data)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


class Proxy:
    """Any name under `.test` stands for the site with that port. `carried` lists the hosts reached."""

    def __init__(self, *sites, login=None, tls=None):
        self.sites, self.login, self.carried = sites, login, []
        self._server = Server(("127.0.0.1", 0), Handler)
        self._server.proxy = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.place = f"127.0.0.1:{self._server.server_address[1]}"

    def find(self, host, port):
        for site in self.sites:
            if site.port == port and (host in (site.host, "localhost") or host.rstrip(".").endswith(".test")):
                self.carried.append(host)
                return site
        return None

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
