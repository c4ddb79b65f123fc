import time
from email.utils import formatdate

import pytest

from aget.engine.politeness import retry_after
from support.site import Reply
from support.spiders import batch, get, in_reactor


@in_reactor
async def test_busy_servers_are_retried_after_the_pause_they_ask_for(site):
    replies = iter([Reply(status=429, headers={"Retry-After": 1}), Reply(status=503), Reply("<p>At last")])
    site["/"] = lambda request: next(replies)
    assert (await get(site()))["content"] == "At last"
    assert site.seen[1].time - site.seen[0].time >= 0.99


@pytest.mark.parametrize("reply", [Reply(status=429, headers={"Retry-After": 3600}), Reply(status=500)])
@in_reactor
async def test_no_retry_past_the_timeout_or_for_other_statuses(site, reply):
    site["/"] = reply
    assert (await get(site()))["status_code"] == reply.status
    assert len(site.seen) == 1


def test_retry_after_as_a_date_or_as_nonsense():
    assert retry_after(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
    assert retry_after("soon") == retry_after("") == 0


@pytest.mark.parametrize(("status", "reason"), [(403, "rate_limited"), (429, "rate_limited"), (503, None)])
@in_reactor
async def test_the_error_says_how_long_the_site_asked_to_wait(site, status, reason):
    form = "<h1>Log in</h1><form><input name=user><input type=password><button>Log in</button></form>"
    site["/"] = Reply(form, status=status, headers={"Retry-After": 3600})
    (item,) = await batch(site())
    assert (item["error"]["code"], item["error"].get("reason")) == ("http_error", reason)
    assert "a pause of 3,600 s" in item["error"]["message"]
    assert item["error"]["retry"].startswith("Try again after 2")


@in_reactor
async def test_a_403_is_retried_only_with_retry_after(site):
    replies = iter([Reply(status=403, headers={"Retry-After": 1}), Reply(status=403)])
    site["/"] = lambda request: next(replies)
    (item,) = await batch(site())
    assert len(site.seen) == 2 and "login" in item["error"]["retry"]
