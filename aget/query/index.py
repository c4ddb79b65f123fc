"""The search index of a batch or crawl: built on first use, beside its manifest, and rebuilt when stale."""

import contextlib
import json
import os
import sqlite3
import zlib
from pathlib import Path

from aget.query.ranking import Hit, Ranking
from aget.store import files
from aget.store.collection import Collection
from aget.store.output_folder import SEARCH_INDEX

# Raise it when the same pages would be indexed otherwise.
VERSION = 1


def search(collection: Collection, query: str) -> list[Hit]:
    path, state = collection.folder / SEARCH_INDEX, _state(collection)
    if path.is_file() and not path.is_symlink():
        with contextlib.suppress(sqlite3.Error), _opened(path) as database:
            if database.execute("SELECT state FROM source").fetchone() == (state,):
                return Ranking(database).search(query)
    ranking = Ranking.create()
    with contextlib.closing(ranking.database) as database:
        for number in collection.rows:
            page = collection.page(number)
            text = page.markdown()
            ranking.add_passages(number, text, page.anchors())
            ranking.add_page(number, page.shown_url, page.title or "", text)
        ranking.finish()
        database.execute("CREATE TABLE source AS SELECT ? AS state", [state])
        database.commit()
        with contextlib.suppress(OSError):  # A folder that is read-only can still be searched.
            files.write_bytes(path, database.serialize())
        return ranking.search(query)


def _opened(path: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))


def _state(collection: Collection) -> str:
    stamps = []
    for number in collection.rows:
        stat = os.stat(collection.content_file(number))  # noqa: PTH116
        stamps.append((number, stat.st_size, stat.st_mtime_ns))
    return f"{VERSION} {collection.run_id} {zlib.crc32(json.dumps(stamps).encode())}"
