"""The share of a manual's code blocks, headings and paragraphs that survive.

Usage: manuals.py [FOLDER CSS]. The selector marks the true content for this script alone.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

import lxml.html
from harness import BIN, as_rendered, manual

CONTENT = {"python": "[role=main]", "postgresql": "body > div:not(.navheader)"}
KINDS = {"code": "pre", "headings": "h1, h2, h3, h4, h5, h6", "paragraphs": "p"}


def form_of(kind: str, element: lxml.html.HtmlElement) -> str:
    """Code must be exact, and prose must have the same letters."""
    text = element.text_content().replace("\xa0", " ")
    if kind == "code":
        return textwrap.dedent(re.sub(r"(?m)[ \t]+$", "", text)).strip("\n")
    return re.sub(r"[\W_]", "", text)


def measure(folder: Path, css: str) -> None:
    paths = sorted(folder.resolve().rglob("*.html"))
    with tempfile.TemporaryDirectory() as home:
        command = [BIN / "aget", "batch", "--stdin", "--jsonl", "--large", "--render", "never"]
        listing = "\n".join(path.as_uri() for path in paths)
        done = subprocess.run(
            command, input=listing, capture_output=True, text=True, env=os.environ | {"AGET_HOME": home}
        )
    seen, kept = Counter(), Counter()
    for record in map(json.loads, done.stdout.splitlines()):
        source = lxml.html.fromstring(
            paths[record["index"]].read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8")
        )
        result = as_rendered(record["content"] or "")
        for kind, tags in KINDS.items():
            found = (
                form_of(kind, result)
                if kind == "paragraphs"
                else {form_of(kind, e) for e in result.cssselect(tags)}
            )
            for element in (e for main in source.cssselect(css)[:1] for e in main.cssselect(tags)):
                if form_of("", element) and not (kind == "code" and element.xpath("ancestor::td | .//div")):
                    seen[kind] += 1
                    kept[kind] += form_of(kind, element) in found
    print(
        f"{folder}: "
        + ", ".join(f"{kind} {kept[kind] / count:.1%} of {count}" for kind, count in seen.items())
    )


if __name__ == "__main__":
    for folder, css in [sys.argv[1:3]] if sys.argv[1:] else [(manual(n), css) for n, css in CONTENT.items()]:
        measure(Path(folder), css)
