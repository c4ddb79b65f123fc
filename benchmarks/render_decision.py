"""How often `--render auto` would render pages that need no browser, and what deciding costs. No page is opened.

Usage: render_decision.py SPLIT FOLDER... A folder is a labelled corpus (docs/content.md) or a manual.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from aget.html import tree
from aget.html.partial import find_gap

MIN_SHARE_IN_MARKUP = 0.9


def is_in_markup(html: str, truth: str) -> bool:
    root = tree.parse(html)
    etree.strip_elements(root, "script", "style", "template", with_tail=False)
    shown = re.sub(r"\W+", "", tree.text_of(root).lower())
    words = re.findall(r"\w+", truth.lower())
    runs = ["".join(words[start : start + 3]) for start in range(0, len(words), 3)]
    sample = runs[:: len(runs) // 100 + 1]
    return sum(run in shown for run in sample) >= MIN_SHARE_IN_MARKUP * len(sample)


def pages(folder: Path, split: str) -> Iterator[tuple[str, str, bool]]:
    if not (folder / "truth.jsonl.gz").exists():
        for path in folder.rglob("*.html"):
            yield f"https://manual.example/{path.relative_to(folder)}", path.read_text(errors="replace"), True
        return
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            if row["split"] == split:
                page = (folder / f"pages/{row['id']}.html.gz").read_bytes()
                html = gzip.decompress(page).decode(errors="replace")
                yield row.get("url") or "https://page.example/", html, is_in_markup(html, row["main_content"])


if __name__ == "__main__":
    for folder in map(Path, sys.argv[2:]):
        counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        seconds = []
        for url, html, is_whole in pages(folder, sys.argv[1]):
            started = time.process_time()
            gap = find_gap(html, url)
            seconds.append(time.process_time() - started)
            counts[is_whole][gap.name.lower() if gap else "static"] += 1
        print(f"{folder}: median {sorted(seconds)[len(seconds) // 2] * 1000:.2f} ms a page")
        for is_whole, found in counts.items():
            if total := found.total():
                rendered = total - found.pop("static", 0)
                kind = "text in the markup" if is_whole else "text partly absent"
                print(f"  {kind}: renders {rendered} of {total} ({rendered / total:.1%}) {dict(found)}")
