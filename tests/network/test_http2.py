"""HTTP/2, against Node's server."""

import json
import subprocess

import pytest

from support.spiders import batch, content, in_reactor

SERVER = """
const http2 = require("http2"), pem = require("fs").readFileSync(process.argv[1]);
const server = http2.createSecureServer({ key: pem, cert: pem, allowHTTP1: true }, (request, response) => {
  const isTwo = request.httpVersion === "2.0";
  if (request.url === "/refuses" && isTwo) return request.stream.close(http2.constants.NGHTTP2_PROTOCOL_ERROR);
  if (request.url === "/moved") return response.writeHead(302, { location: "/", "set-cookie": ["a=1", "b=2"] }).end();
  response.writeHead(200, { "content-type": "text/plain" });
  if (request.url === "/breaks") return response.write("Half", () => (isTwo ? request.stream : request.socket).destroy(new Error()));
  response.end(JSON.stringify([request.httpVersion, request.socket.remotePort, request.headers.cookie]));
});
server.on("stream", (stream) => stream.on("error", () => {}));
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
"""


@pytest.fixture
def origin(authority, tmp_path):
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    with subprocess.Popen(["node", "-e", SERVER, tmp_path / "server.pem"], stdout=subprocess.PIPE) as node:
        yield f"https://127.0.0.1:{int(node.stdout.readline())}"
        node.terminate()


@in_reactor
async def test_pages_share_one_connection(origin):
    items = await batch(*(f"{origin}/{number}" for number in range(12)), concurrency=6)
    ((version, _, _),) = {tuple(json.loads(content(item))) for item in items}
    assert version == "2.0"


@in_reactor
async def test_a_redirect_keeps_each_cookie(origin):
    (item,) = await batch(f"{origin}/moved")
    assert json.loads(content(item))[::2] == ["2.0", "a=1; b=2"]


@in_reactor
async def test_a_server_with_broken_http2_is_asked_by_http1(origin):
    refused, broken = await batch(f"{origin}/refuses", f"{origin}/breaks")
    assert json.loads(content(refused))[0] == "1.1"
    assert broken["error"]["reason"] == "incomplete_body"
