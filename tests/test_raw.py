import gzip
import hashlib
import random

import pytest

from aget import limits
from aget.engine.download.raw_body import MAX_BYTES_HELD
from aget.errors import AgetError
from support.sessions import save_session
from support.site import Reply, redirect
from support.spiders import get, in_reactor

LARGE = random.Random(1).randbytes(MAX_BYTES_HELD + 1)
PACKED = gzip.compress(b"a,b\r\n")
REFRESH = b'\xef\xbb\xbf<meta http-equiv="refresh" content="0; url=/next"><script src="/a.js"></script>\xe9'
LOGIN = (
    '<title>Sign in</title><form><input name="user"><input type="password"><button>Sign in</button></form>'
)


def test_a_large_file_is_saved_with_a_session(aget, site, tmp_path):
    save_session(site, cookie="secret")
    site["/"] = redirect("/file")
    site["/file"] = lambda request: Reply(LARGE * ("secret" in request.headers["Cookie"]), type="video/mp4")
    file = tmp_path / "new" / "film.mp4"
    data = aget.data("get", site(), "--session", "work", "--raw", "--output", file)
    assert file.read_bytes() == LARGE
    assert data["raw"] == {"bytes": len(LARGE), "sha256": hashlib.sha256(LARGE).hexdigest()}
    assert f"aget get {file.as_uri()}" in aget.error("read", "last", "--allow-private-content")["retry"]


@pytest.mark.parametrize(
    ("path", "reply", "saved"),
    [
        ("/empty", Reply(b""), b""),
        ("/page", Reply(REFRESH), REFRESH),
        ("/a.pdf", Reply(b"%PDF-damaged", type="application/pdf"), b"%PDF-damaged"),
        ("/a.csv", Reply(PACKED, headers={"Content-Encoding": "gzip"}, type="text/csv"), b"a,b\r\n"),
        ("/a.csv.gz", Reply(PACKED, headers={"Content-Encoding": "gzip"}, type="text/csv"), PACKED),
    ],
    ids=["empty", "page", "damaged", "encoded", "packed"],
)
@in_reactor
async def test_bytes_stay_as_they_are(site, tmp_path, path, reply, saved):
    site[path] = reply
    await get(site(path), raw=True, output=tmp_path / "file")
    assert ((tmp_path / "file").read_bytes(), site.paths) == (saved, [path])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Gone", 404), "HTTP 404"),
        (Reply(LOGIN), "log ?in"),
        (Reply(b"abc", headers={"Content-Length": 9, "Connection": "close"}), "cut off"),
        (Reply(b"x" * 2000), "limit of --raw"),
        (Reply(b"x" * 2000, headers={"Content-Length": None, "Connection": "close"}), "limit of --raw"),
    ],
    ids=["error", "login", "cut", "stated", "unstated"],
)
@in_reactor
async def test_a_failure_leaves_the_file_alone(site, tmp_path, monkeypatch, reply, cause):
    monkeypatch.setattr(limits, "MAX_RAW_BYTES", 1000)
    site["/"] = reply
    (file := tmp_path / "file").write_text("earlier")
    with pytest.raises(AgetError, match=cause):
        await get(site(), raw=True, output=file)
    assert file.read_text() == "earlier"


@pytest.mark.parametrize(
    ("given", "cause"),
    [({}, "needs a file"), ({"output": "f", "outline": True}, "--outline does not apply")],
)
@in_reactor
async def test_raw_needs_a_file_and_shapes_nothing(given, cause):
    with pytest.raises(AgetError, match=cause):
        await get("raw:x", raw=True, **given)
