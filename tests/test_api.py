import subprocess
import sys

import pytest

import aget
from aget.api import client, keywords
from aget.jobs import values
from aget.jobs.fetch import BatchJob, CrawlJob, GetJob, MapJob
from support.site import page


def test_every_function_can_be_called_again_and_again(site):
    site["/"], site["/a"] = page("Home", "/a"), page("A")
    assert aget.get(site()).content.startswith("# Home")
    assert aget.get(site(), outline=True).data["cache"]["status"] == "hit"
    assert [link["url"] for link in aget.map(site()).data["links"]] == [site("/a")]
    assert [url for url, _ in aget.crawl(site(), limit=5).pages()] == [site(), site("/a")]
    reply = aget.batch(site(path) for path in ("/a", "/missing"))
    assert (reply.ok, dict(reply.pages())[site("/a")][:3]) == (False, "# A")
    assert aget.get(site("/missing")).error["code"] == "http_error"


def test_errors_are_raised_with_their_code_and_a_dead_worker_is_replaced(site):
    for options, code in (({}, "extraction_failed"), ({"max_token": 1}, "usage_error")):
        with pytest.raises(aget.AgetError) as caught:
            aget.get("nonsense", **options)
        assert caught.value.code == code
    site["/"] = lambda request: client.worker()._process.kill()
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


@pytest.mark.parametrize(
    ("job", "typed"),
    [
        (GetJob, keywords.GetKeywords),
        (MapJob, keywords.MapKeywords),
        (BatchJob, keywords.BatchKeywords),
        (CrawlJob, keywords.CrawlKeywords),
    ],
)
def test_the_typed_keywords_are_the_options(job, typed):
    assert set(values.names(job)) - {"url", "urls", "limit", "jsonl"} == set(typed.__annotations__)
