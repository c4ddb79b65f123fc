"""Lists the pages that aget takes for a bot check, a login form or "not found". Real content should have none.

Usage: obstacles.py [CORPUS...]. The two manuals are always read.
"""

import gzip
import sys
from pathlib import Path

from harness import manual

from aget.html import obstacles, tree
from aget.html.model.page import PageModel

if __name__ == "__main__":
    for folder in [manual("python"), manual("postgresql"), *map(Path, sys.argv[1:])]:
        paths, found = sorted(folder.rglob("*.html*")), 0
        for path in paths:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            root = tree.parse(data.decode(errors="replace"))
            if doubt := obstacles.find(PageModel(root)):
                found += 1
                print(f"  {doubt}: {path.name} {root.findtext('head/title')!r}")
        print(f"{folder}: {found} of {len(paths)}")
