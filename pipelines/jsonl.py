import sys
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from aget.envelope import to_json
from aget.items import Page
from aget.run import RunComponent


class JsonlPipeline(RunComponent):
    """`--jsonl`: prints each page's manifest row with its content, which a private page keeps in its file."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(crawler)
        if not getattr(pipeline.run.job, "jsonl", False):
            raise NotConfigured
        return pipeline

    def process_item(self, item: Page) -> Page:
        record = item.row() | {"status_code": item.status_code}
        if not item.sensitive:
            record |= {"page_metadata": item.page_metadata, "content": item.content}
        try:
            sys.stdout.buffer.write(to_json(record).encode() + b"\n")
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            self.run.stop()
        return item
