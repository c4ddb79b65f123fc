"""A keyword search of a library of 30 collections and over 30,000 pages, beside an uncached `get`.

The PostgreSQL manual is added once, and stands for every collection. That is the worst case, since
each of them then matches every query equally well.
"""

import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BIN, manual, race, serve, shell

from aget.library import catalog

COLLECTIONS, ROUNDS = 30, 9
QUERIES = ("statement_timeout", "vacuum freeze age", "how do I cancel a running query from another session")
MAX_RATIO, MAX_MEGABYTES = 0.5, 300


def fill(origin: str) -> None:
    """A home that has the collections already is used as it is."""
    if not catalog.entries()[0]:
        subprocess.run([BIN / "aget", "docs", "add", f"{origin}/index.html", "--name", "pg"], check=True)
    first = catalog.find("pg")
    for copy in (first._replace(name=f"pg-{number}") for number in range(1, COLLECTIONS)):
        if not copy.folder.exists():
            shutil.copytree(first.folder, copy.folder, copy_function=os.link)
            catalog.write(copy)


def peak_megabytes(command: str) -> float:
    with subprocess.Popen(
        shlex.split(command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        usage: resource.struct_rusage = os.wait4(process.pid, 0)[2]
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(home: Path) -> bool:
    os.environ["AGET_HOME"] = str(home)
    with serve(manual("postgresql")) as origin:
        fill(origin)
        entries = catalog.entries()[0]
        print(f"{len(entries)} collections, {sum(each.described()['pages'] for each in entries):,} pages")
        searches = {query[:36]: f"{BIN}/aget docs search '{query}' --max-tokens 1500" for query in QUERIES}
        commands = {"get --fresh": f"{BIN}/aget get {origin}/sql-vacuum.html --fresh", **searches}
        get, *others = race({name: shell(command) for name, command in commands.items()}, ROUNDS).values()
    peak = max(map(peak_megabytes, searches.values()))
    print(f"Peak memory of a search: {peak:.0f} MB")
    return max(others) < MAX_RATIO * get and peak < MAX_MEGABYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1] if sys.argv[1:] else folder)) else "A search is over its budget.")
