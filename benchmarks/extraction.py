"""CPU time from HTML to Markdown beside trafilatura, and how it grows with a page's size.

An optional argument names a folder of further pages, `*.html` or `*.html.gz`.
"""

import gzip
import sys
import time
from pathlib import Path
from statistics import median

import trafilatura
from harness import MANUALS, manual

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from aget.workers.process import collect_rarely

URL = "https://example.com/docs/page.html"
PAGES = 100
GROWING = {
    "table rows": ("<table><tr><th>a<th>b", "<tr><td>row {}<td>some <b>text</b>"),
    "list items": ("<ol>", "<li>item {} with <a href='x'>a link</a>"),
    "paragraphs": ("<main>", "<p>Paragraph {} has a sentence, with <em>emphasis</em> in it."),
    "spans of one paragraph": ("<p>", "<span>word {}</span> <i>and</i> "),
    "style rules": ("<h1>Title</h1>", "<style>.c{0}{{display:none}}</style><p class=c{0}>a<p class=c{0}>b"),
    "code lines": ("<pre>", "<span class='line'><span>x</span> = {}</span>\n"),
}


def ours(html: str) -> None:
    extract(Source(URL, URL, input_types.HTML, html), ContentOptions())


def theirs(html: str) -> None:
    trafilatura.extract(html, url=URL, output_format="markdown", include_links=True)


def cpu(convert, html: str) -> float:
    started = time.process_time()
    convert(html)
    return time.process_time() - started


def sample(folder: Path) -> list[str]:
    paths = sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")])
    opened = ((gzip.open if p.suffix == ".gz" else open)(p, "rb") for p in paths[:: len(paths) // PAGES or 1])
    return [file.read().decode(errors="replace") for file in opened]


if __name__ == "__main__":
    collect_rarely()  # As in aget's own processes, and for both.
    for name, folder in (
        {name: manual(name) for name in MANUALS} | {a: Path(a) for a in sys.argv[1:]}
    ).items():
        pages = sample(folder)
        ours(pages[0]), theirs(pages[0])
        aget, peer = map(sum, zip(*((cpu(ours, page), cpu(theirs, page)) for page in pages), strict=True))
        each = 1000 / len(pages)
        print(
            f"{name}: aget {aget * each:.1f} ms a page, trafilatura {peer * each:.1f} ms, {aget / peer:.2f}x"
        )
    for name, (start, part) in GROWING.items():
        small, large = (start + "".join(map(part.format, range(n))) for n in (5_000, 50_000))
        growth = median(cpu(ours, large) / cpu(ours, small) for _ in range(5))  # One short run is noisy.
        print(f"ten times the {name}: {growth:.1f}x the time")
