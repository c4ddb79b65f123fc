import subprocess
import sys

import pytest

import aget
from aget.api import client
from support.site import page


@pytest.fixture
def two_pages(site):
    site["/"], site["/a"] = page("Home", "/a"), page("A")
    return site


def test_get_can_be_called_again_and_then_hits_the_cache(two_pages):
    assert aget.get(two_pages()).content.startswith("# Home")
    assert aget.get(two_pages(), outline=True).data["cache"]["status"] == "hit"


def test_a_reply_carries_its_next_step(two_pages):
    [step] = aget.get(two_pages(), outline=True).result.steps
    assert step.given_options() == {"section": ["section-1"]}


def test_map(two_pages):
    assert [link["url"] for link in aget.map(two_pages()).data["links"]] == [two_pages("/a")]


def test_crawl(two_pages):
    assert [url for url, _ in aget.crawl(two_pages(), limit=5).pages()] == [two_pages(), two_pages("/a")]


def test_a_batch_with_a_failure_is_not_ok_but_has_its_pages(two_pages):
    reply = aget.batch(two_pages(path) for path in ("/a", "/missing"))
    assert not reply.ok
    assert dict(reply.pages())[two_pages("/a")].startswith("# A")


def test_an_http_error_is_returned(site):
    assert aget.get(site("/missing")).error["code"] == "http_error"


def test_errors_are_raised_with_their_code_and_a_dead_worker_is_replaced(site):
    for options, code in (({}, "extraction_failed"), ({"max_token": 1}, "usage_error")):
        with pytest.raises(aget.AgetError) as caught:
            aget.get("nonsense", **options)
        assert caught.value.code == code
    site["/"] = lambda request: client.worker().kill()
    with pytest.raises(aget.AgetError, match="worker"):
        aget.get(site())
    assert aget.get("raw:<p>Again").content == "Again"


SCRIPT = """
import asyncio, sys, aget

async def main(origin):
    stalled = asyncio.create_task(aget.get_async(origin + "/stall"))
    replies = await asyncio.gather(*(aget.get_async(f"{origin}/?{n}") for n in range(4)))
    stalled.cancel()
    many = await aget.batch_async([f"{origin}/?{n}" for n in range(20)], fresh=True)
    print([reply.ok for reply in [*replies, many, aget.get(origin)]], "scrapy" in sys.modules)

asyncio.run(main(sys.argv[1]))
"""


def test_it_works_inside_a_running_loop_in_a_script_with_no_main_guard(site, tmp_path):
    site["/"], site["/stall"] = page("Home"), site.stall
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py", site.origin], capture_output=True, text=True, timeout=50
    )
    assert (done.stdout, done.stderr) == (f"{[True] * 6} False\n", "")
