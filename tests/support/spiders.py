"""Runs the spiders inside the test process, on pytest-twisted's reactor."""

from pathlib import Path

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from aget.jobs import values
from aget.jobs.fetch import BatchJob, CrawlJob, GetJob
from aget.launch import crawlers

from .cli import conforming

__all__ = ["batch", "content", "crawl", "get", "in_reactor", "run"]


async def run(job_type, settings=None, **given):
    own = crawlers.own_settings()
    own.set("PLAYWRIGHT_BROWSER_PROVIDER", "support.shared_chromium.SharedChromium", priority="project")
    own.setdict(settings or {}, priority="cmdline")
    result = await crawlers.crawl(AsyncCrawlerRunner(own), values.build(job_type, given))
    conforming(result.envelope(job_type.command, 0), "envelope")
    return result


async def get(url, **given):
    return (await run(GetJob, url=url, **given)).data


async def batch(*urls, **given):
    return (await run(BatchJob, urls=urls, **given)).data["items"]


async def crawl(url, limit=100, **given):
    return (await run(CrawlJob, url=url, limit=limit, **given)).data


def content(item):
    return Path(item["artifacts"]["content"]).read_text()
