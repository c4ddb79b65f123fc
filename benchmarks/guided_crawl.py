"""Which answers more questions: `crawl --query`, or a breadth-first crawl of as many pages and a search?

Usage: guided_crawl.py QUESTIONS DOCS [FLAG...]. Flags such as --semantic go to both. QUESTIONS is JSON:
[{"folder": "python3.11/html", "questions": [{"question": "…", "answers": [{"page": "…", "phrase": "…"}]}]}]
Each folder lies in DOCS, such as /usr/share/doc, and has an index.html.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import BIN, as_rendered, serve

PAGES, TOKENS = 40, 1500


def aget(*arguments: str) -> dict:
    done = subprocess.run([BIN / "aget", "--envelope", "json", *arguments], capture_output=True, text=True)
    if "data" not in (envelope := json.loads(done.stdout)):
        sys.exit(envelope["error"]["message"])
    return envelope["data"]


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def holds(reply: str, answers: list[dict]) -> bool:
    texts = letters(reply), letters(as_rendered(reply).text_content())
    return any(letters(answer["phrase"]) in text for answer in answers for text in texts)


def measure(origin: str, questions: list[dict], flags: list[str]) -> Counter[str]:
    crawl = ["crawl", f"{origin}/index.html", "--limit", str(PAGES), "--delay", "0", "--render", "never"]
    plain = aget(*crawl)
    counts = Counter(questions=len(questions))
    for item in questions:
        asking = ["--query", item["question"], "--max-tokens", str(TOKENS), "--brief", *flags]
        guided = aget(*crawl, *asking)
        searched = aget("search", "--manifest", plain["artifacts"]["manifest"], *asking)
        wanted = {f"{origin}/{answer['page']}" for answer in item["answers"]}
        for name, run, reply in (("breadth first", plain, searched), ("--query", guided, guided)):
            rows = json.loads(Path(run["artifacts"]["manifest"]).read_bytes())["items"]
            counts[f"{name} fetched the page"] += any(row["url"] in wanted for row in rows)
            counts[f"{name} answered"] += holds(reply["content"], item["answers"])
    return counts


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    total: Counter[str] = Counter()
    for manual in json.loads(Path(sys.argv[1]).read_bytes()):
        with (
            tempfile.TemporaryDirectory() as os.environ["AGET_HOME"],
            serve(Path(sys.argv[2], manual["folder"])) as origin,
        ):
            total.update(counts := measure(origin, manual["questions"], sys.argv[3:]))
        print(manual["folder"], dict(counts), flush=True)
    print("all", dict(total))
