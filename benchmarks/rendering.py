"""Script-built pages beside Crawl4AI, with the same Chromium and concurrency.

The argument is the Python of a virtual environment that has crawl4ai, whose pins clash with aget's.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from harness import BIN, peak_memory, race, serve, shell

from aget.browser import chrome

PAGES, CONCURRENCY, PARAGRAPHS = 100, 4, 12
APP = """fetch(location.pathname.replace('.html', '.json')).then(reply => reply.json()).then(page => {
  root.innerHTML = `<main><h1>${page.title}</h1>${page.text.map(text => `<p>${text}</p>`).join('')}</main>`;
});"""
PEER = """
import asyncio, pathlib, sys
from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
from playwright.async_api import BrowserType

folder, chromium, concurrency = pathlib.Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
launch = BrowserType.launch
BrowserType.launch = lambda self, **given: launch(self, **given | {"executable_path": chromium, "channel": None})

async def main():
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)
        dispatcher = SemaphoreDispatcher(concurrency, concurrency)
        results = await crawler.arun_many((folder / "urls.txt").read_text().split(), config, dispatcher)
    (folder / "peer.md").write_text("".join(str(result.markdown or "") for result in results))
    print("done")

asyncio.run(main())
"""


def build(folder: Path, pages: int) -> None:
    (folder / "app.js").write_text(APP)
    for number in range(pages):
        text = [
            f"Paragraph {line} of page {number} ends with the word sentinel." for line in range(PARAGRAPHS)
        ]
        (folder / f"{number}.json").write_text(json.dumps({"title": f"Page {number}", "text": text}))
        (folder / f"{number}.html").write_text(
            '<!doctype html><div id="root"></div><script src="app.js"></script>'
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, serve(folder := Path(scratch)) as origin:
        os.environ.update(
            AGET_HOME=f"{folder}/home", CRAWL4_AI_BASE_DIRECTORY=scratch, LITELLM_LOCAL_MODEL_COST_MAP="1"
        )
        build(folder, 6 * PAGES)
        for name, count in (("urls.txt", PAGES), ("more.txt", 6 * PAGES)):
            (folder / name).write_text("\n".join(f"{origin}/{number}.html" for number in range(count)))
        (folder / "peer.py").write_text(PEER)
        aget = (
            f"{BIN}/aget batch --fresh --concurrency {CONCURRENCY} --output-dir {folder}/out --file {folder}"
        )
        peer = f"{sys.argv[1]} {folder}/peer.py {folder} {chrome.require()} {CONCURRENCY}"
        race({"Crawl4AI": shell(peer), "aget batch": shell(f"{aget}/urls.txt")}, rounds=2)
        for name, pattern in (("Crawl4AI", "peer.md"), ("aget", "out/items/*/content.md")):
            found = sum(path.read_text().count("sentinel") for path in folder.glob(pattern))
            print(f"{name} returned {found} of {PAGES * PARAGRAPHS} paragraphs")
        for name, count in (("urls.txt", PAGES), ("more.txt", 6 * PAGES)):
            print(f"aget, {count} pages: {peak_memory(f'{aget}/{name}')[1]:.0f} MB at the peak")
