"""With --large, a host gets fewer requests at once only if more of them make it slower."""

import heapq
import random
import time

import pytest

from aget.engine.politeness import AdaptiveLimit
from support.site import page
from support.spiders import batch, in_reactor


def limits_over(latency, pages=600):
    """The limit after each answer of a simulated host, whose `latency` depends on the page and the load."""
    limit, open_requests, seen, now = AdaptiveLimit(8), [], [], 0
    for number in range(pages):
        while len(open_requests) >= limit.value:
            now, sent_at = heapq.heappop(open_requests)
            limit.observe(sent_at, now - sent_at)
            seen.append(limit.value)
        heapq.heappush(open_requests, (now + latency(number, len(open_requests) + 1), now))
    return seen


def test_a_far_host_and_one_with_some_heavy_pages_keep_all_their_requests():
    assert set(limits_over(lambda number, load: 0.3)) == {8}
    chance = random.Random(1)
    assert set(limits_over(lambda number, load: 3 if chance.random() < 0.2 else 0.1)) == {8}


def test_a_host_that_slows_under_load_gets_fewer_until_it_recovers():
    seen = limits_over(lambda number, load: 0.2 * load if number < 400 else 0.2)
    assert max(seen[100:380]) <= 4 and seen[-1] == 8


def test_pages_that_are_slow_under_any_load_cost_one_cut():
    seen = limits_over(lambda number, load: 0.01 if number < 20 else 1)
    assert min(seen) == 4 and set(seen[100:]) == {8}


@pytest.mark.parametrize(("options", "backs_off"), [({}, True), ({"delay": 0}, False)])
@in_reactor
async def test_a_large_run_keeps_to_the_limit_unless_a_delay_is_given(site, monkeypatch, options, backs_off):
    observed, under_way, loads = [], [], []

    def cut_to_one(limit, sent_at, latency):
        observed.append(latency)
        limit.value = 1

    def route(request):
        under_way.append(request)
        loads.append(len(under_way))
        time.sleep(0.02)
        under_way.pop()
        return page("Page")

    monkeypatch.setattr(AdaptiveLimit, "observe", cut_to_one)
    site["*"] = route
    await batch(*(site(f"/{n}") for n in range(16)), large=True, **options)
    assert len(observed) == (16 if backs_off else 0)
    if backs_off:
        assert loads[8:] == [1] * 8
