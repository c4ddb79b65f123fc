"""Each manual's own index as queries: is a page that the index names among the first three matches?

Weights were chosen on the even-numbered entries; the odd ones, which this reports, are held out.
"""

import contextlib
import os
import re
import sqlite3
import tempfile
from pathlib import Path
from urllib.parse import urljoin

import lxml.html
from harness import BIN, manual, race, serve, shell

from aget.reading import outline
from aget.reading.search import index, ranking
from aget.reading.search.command import across_pages
from aget.store.collection import Collection

QUERIES = 1000


def python_entries(folder: Path):
    """A sub-entry is asked for together with its main entry."""
    for item in lxml.html.parse(folder / "genindex-all.html").xpath("//table//li[a]"):
        words = [
            (entry.text or "").strip() or entry.findtext("a") for entry in [*item.xpath("ancestor::li"), item]
        ]
        if len(words) > 1 and words[1].startswith("("):
            words[0] = words[0].partition(" (")[0]
        yield " ".join(words), item.xpath("a/@href"), len(words) == 1


def postgresql_entries(folder: Path):
    for term in lxml.html.parse(folder / "bookindex.html").xpath("//dt[a[@class='indexterm']]"):
        entries = [*term.xpath("ancestor::dd/preceding-sibling::dt[1]"), term]
        words = " ".join((entry.text or "").strip(" ,\n") for entry in entries)
        yield words, term.xpath("a[@class='indexterm']/@href"), len(entries) == 1


def fetch(name: str, origin: str, output: Path) -> Collection:
    folder = manual(name)
    pages = [
        p for p in sorted(folder.rglob("*.html")) if not re.search("genindex|modindex|bookindex", p.name)
    ]
    listing = output.with_suffix(".txt")
    listing.write_text("\n".join(f"{origin}/{page.relative_to(folder)}" for page in pages))
    shell(f"{BIN}/aget batch --file {listing} --output-dir {output} --concurrency 8 --render never")()
    return Collection(output, False)


def plain_fts5(collection: Collection):
    """One row a page, Porter stemming and BM25; any word matches."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(page UNINDEXED, body, tokenize=porter)")
    for number in collection.rows:
        database.execute(
            "INSERT INTO t VALUES (?, ?)", (number, outline.plain(collection.page(number).markdown()))
        )

    def search(query: str) -> list[int]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [row[0] for row in database.execute("SELECT page FROM t(?) ORDER BY rank LIMIT 3", [words])]

    return search


def questions(name: str, collection: Collection, parity: int, main: bool) -> list[tuple[str, set[int]]]:
    entries = (python_entries if name == "python" else postgresql_entries)(manual(name))
    numbers = {row["url"]: number for number, row in collection.rows.items()}
    base = urljoin(next(iter(numbers)), "/")
    asked = [
        (q, {numbers.get(urljoin(base, href).partition("#")[0]) for href in hrefs} - {None})
        for q, hrefs, is_main in entries
        if is_main == main
    ]
    asked = [(query, pages) for query, pages in asked if pages and re.search(r"[^\W_]", query)][parity::2]
    return asked[:: max(1, len(asked) // QUERIES)]


def ours(collection: Collection):
    database = index.open_index(collection)
    return lambda query: [hit.page for hit in across_pages(ranking.rank([database], query))[:3]]


def share_found(search, asked) -> float:
    return sum(not pages.isdisjoint(search(query)) for query, pages in asked) / len(asked)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as servers:
        os.environ["AGET_HOME"] = scratch
        origins = {name: servers.enter_context(serve(manual(name))) for name in ("python", "postgresql")}
        for name, origin in origins.items():
            collection = fetch(name, origin, Path(scratch, name))
            for kind in ("main entries", "sub-entries"):
                asked = questions(name, collection, parity=1, main=kind == "main entries")
                shares = [share_found(search(collection), asked) for search in (ours, plain_fts5)]
                print(f"{name}, {len(asked)} {kind}: aget {shares[0]:.1%}, plain FTS5 {shares[1]:.1%}")
        contenders = {
            "aget get, uncached": shell(f"{BIN}/aget get {origins['python']}/library/json.html --fresh"),
            f"aget search, {len(collection.rows)} pages": shell(
                f"{BIN}/aget search --manifest {collection.path} --query 'vacuum freeze table age'"
            ),
        }
        race(contenders, rounds=11)
