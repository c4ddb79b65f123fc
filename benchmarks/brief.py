"""How much shorter --brief and --links make the pages of a manual.

Usage: brief.py FOLDER GLOB
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BIN, serve

PAGES = 25
FORMS = ("--brief", "--links=short", "--links=none")


def sizes(urls: list[str], form: str, home: str) -> dict[str, int]:
    command = [BIN / "aget", "batch", "--jsonl", "--render", "never", form, *urls]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"AGET_HOME": home})
    return {record["url"]: len(record["content"]) for record in map(json.loads, done.stdout.splitlines())}


def measure(folder: Path, pattern: str) -> None:
    paths = random.Random(0).sample(sorted(folder.glob(pattern)), PAGES)
    with serve(folder) as origin, tempfile.TemporaryDirectory() as home:
        urls = [f"{origin}/{path.relative_to(folder)}" for path in paths]
        whole = sizes(urls, "--links=absolute", home)
        for form in FORMS:
            short = sizes(urls, form, home)
            worst = min(1 - short[url] / size for url, size in whole.items())
            print(
                f"{form}: {1 - sum(short.values()) / sum(whole.values()):.0%} shorter; worst page {worst:.0%}"
            )


if __name__ == "__main__":
    measure(Path(sys.argv[1]), sys.argv[2])
