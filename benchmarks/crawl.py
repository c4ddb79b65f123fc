"""A crawl of the PostgreSQL manual, beside a plain Scrapy spider that calls trafilatura, and `wget -r`."""

import tempfile
from pathlib import Path

from harness import BIN, manual, race, serve, shell

PEER = """
import pathlib, trafilatura
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Manual(CrawlSpider):
    name, allowed_domains = "manual", ["127.0.0.1"]
    rules = [Rule(LinkExtractor(), callback="save", follow=True)]
    custom_settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8, "DOWNLOAD_DELAY": 0, "LOG_LEVEL": "ERROR",
                       "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}

    def __init__(self, url, out):
        super().__init__(start_urls=[url])
        self.out = pathlib.Path(out)

    def save(self, response):
        markdown = trafilatura.extract(response.text, output_format="markdown", include_links=True)
        (self.out / (response.url.rpartition("/")[2] + ".md")).write_text(markdown or "")
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, serve(manual("postgresql")) as origin:
        Path(scratch, "peer.py").write_text(PEER)
        url, fresh = f"{origin}/index.html", f"cd $(mktemp -d -p {scratch}) &&"
        aget = f"{fresh} AGET_HOME=home {BIN}/aget crawl {url} --large --limit 5000 --concurrency 8 --output-dir out"
        contenders = {
            "Scrapy and trafilatura": shell(
                f"{fresh} {BIN}/scrapy runspider ../peer.py -a url={url} -a out=. && ls"
            ),
            "aget crawl --large --delay 0": shell(f"{aget} --delay 0; ls out/manifest.json"),
            "aget crawl --large": shell(f"{aget}; ls out/manifest.json"),
            "wget -r": shell(f"{fresh} wget -q -r -l inf {url}; ls"),
        }
        race(contenders, rounds=2)
