"""Does one search of a whole manual hold the answer in 1,500 tokens? By keywords, and with --semantic.

Usage: answers.py QUESTIONS DOCS. Both are as for guided_crawl.py.
"""

import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from guided_crawl import TOKENS, aget, holds
from harness import serve

NOT_CONTENT = re.compile(r"/all\.html|genindex|_modules/")


def timed(*arguments: str) -> tuple[dict, float]:
    started = time.perf_counter()
    return aget(*arguments), time.perf_counter() - started


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for manual in json.loads(Path(sys.argv[1]).read_bytes()):
        root = Path(sys.argv[2], manual["folder"])
        with tempfile.TemporaryDirectory() as scratch, serve(root) as origin:
            os.environ["AGET_HOME"] = scratch
            pages = [page.relative_to(root) for page in sorted(root.rglob("*.html"))]
            listed = Path(scratch, "urls.txt")
            listed.write_text(
                "\n".join(f"{origin}/{page}" for page in pages if not NOT_CONTENT.search(f"/{page}"))
            )
            run, fetching = timed(
                "batch", "--file", str(listed), "--large", "--delay", "0", "--render", "never"
            )
            search = ["search", "--manifest", run["run_id"], "--max-tokens", str(TOKENS), "--brief"]
            times = []
            for item in manual["questions"]:
                reply, seconds = timed(*search, "--query", item["question"], "--semantic")
                times.append(seconds)
                total["--semantic"] += holds(reply["content"], item["answers"])
                total["keywords"] += holds(
                    aget(*search, "--query", item["question"])["content"], item["answers"]
                )
                total["questions"] += 1
            getting = min(timed("get", f"{origin}/{pages[0]}", "--fresh")[1] for _ in range(3))
        later = sorted(times)[len(times) // 2]
        print(
            f"{manual['folder']}: first search {times[0] / fetching:.2f} of the batch, later {later / getting:.1f} gets"
        )
    print(dict(total))
