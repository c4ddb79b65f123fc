"""`--since`: compares a run with an earlier one."""

import contextlib
import difflib
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Self

from aget import urls
from aget.envelope import Json
from aget.errors import AgetError, usage_error
from aget.extraction import literal
from aget.items import Page
from aget.store import files, output_folder
from aget.store.collection import Collection
from aget.store.output_folder import CHANGES, DIFF, MANIFEST, PREVIOUS
from aget.store.runs import StoredPage

KINDS = ("new", "changed", "unchanged", "gone", "unchecked")
GONE_STATUSES = (404, 410)
# difflib's time can grow with the square of the lines that differ.
MAX_DIFF_LINES = 5000


class Earlier:
    def __init__(self, collection: Collection | None) -> None:
        self._collection = collection
        self._rows = {urls.identity(row["url"]): row for row in collection.all_rows} if collection else {}

    @classmethod
    def open(cls, since: Path, folder: Path, is_resumed: bool, private: bool) -> Self:
        """An earlier run in the output folder itself is moved aside, and kept until this one has ended."""
        output_folder.check_free(folder, CHANGES)
        if (since.parent if since.name == MANIFEST else since).resolve() != folder.resolve():
            return cls(_collection(since, private))
        aside = folder / PREVIOUS
        if not is_resumed and (folder / MANIFEST).exists():
            is_whole = not _collection(folder, private).summary.get("interrupted")
            if is_whole or not (aside / MANIFEST).exists():
                output_folder.set_aside(folder)
        return cls(_collection(aside, private) if (aside / MANIFEST).exists() else None)

    def page(self, url: str) -> StoredPage | None:
        row = self._rows.get(urls.identity(url))
        with contextlib.suppress(AgetError):  # A damaged item is as good as none.
            return self._collection.page(row["index"]) if self._collection and row else None
        return None

    def compare(self, page: Page, folder: Path) -> None:
        earlier = self.page(page.url)
        if page.status != "ok" or not page.snapshot:
            page.change = (earlier and ("gone" if page.status_code in GONE_STATUSES else "unchecked")) or None
            return
        try:
            before = earlier.content() if earlier else None
        except OSError:
            before = None
        now = page.snapshot.document.content
        page.change = "new" if before is None else "unchanged" if before == now else "changed"
        if before is not None and before != now:
            page.artifacts["diff"] = str(files.write_text(folder / DIFF, _diff(before, now)))

    def conclude(self, data: Json, folder: Path, would_reach: Callable[[str], bool]) -> None:
        """Add the pages that this run never came to, the counts and `changes.md` to a manifest."""
        rows = {urls.identity(row["url"]): row for row in data["items"] if row.get("reason") != "duplicate"}
        missing = {key: row for key, row in self._rows.items() if key not in rows}
        was_listed = bool(self._collection and self._collection.summary.get("sitemap"))
        is_conclusive = not data["summary"].get("interrupted") and (
            not was_listed or data["summary"].get("sitemap") == "read"
        )
        # In the order of the crawl, so that the page that linked to each has been judged before it.
        gone_or_read = {
            urls.identity(row["final_url"] or row["url"])
            for row in rows.values()
            if row["status"] == "ok" or row.get("change") == "gone"
        }
        unreached = []
        for row in missing.values():
            is_gone = (
                is_conclusive
                and urls.identity(row.get("source_url") or "") in gone_or_read
                and would_reach(row["url"])
            )
            if is_gone:
                gone_or_read.add(urls.identity(row["final_url"]))
            unreached.append(
                {
                    "url": row["url"],
                    "final_url": row["final_url"],
                    "change": "gone" if is_gone else "unchecked",
                }
            )
        judged = [row for row in [*data["items"], *unreached] if "change" in row]
        counts = Counter(row["change"] for row in judged)
        data["summary"]["changes"] = {kind: counts[kind] for kind in KINDS}
        data["unreached"] = unreached
        data["artifacts"]["changes"] = str(files.write_text(folder / CHANGES, _report(judged, counts)))

    def discard(self) -> None:
        if self._collection and self._collection.folder.name == PREVIOUS:
            shutil.rmtree(self._collection.folder, ignore_errors=True)


def _collection(path: Path, private: bool) -> Collection:
    collection = Collection(path, allow_private_content=True)
    if collection.sensitive and not private:
        message = "The earlier run is private, and its text would reach this run's diffs."
        raise usage_error(message, "Give its --session too.")
    return collection


def _diff(before: str, now: str) -> str:
    old, new = before.splitlines(), now.splitlines()
    if len(set(old) ^ set(new)) > MAX_DIFF_LINES:
        return f"More than {MAX_DIFF_LINES:,} lines differ.\n"
    return "\n".join(difflib.unified_diff(old, new, "before", "now", lineterm="", n=2)) + "\n"


def _report(rows: list[Json], counts: Counter[str]) -> str:
    parts = ["# Changes", ", ".join(f"{counts[kind]} {kind}" for kind in KINDS) + "."]
    for kind in ("new", "gone", "unchecked"):
        if listed := [f"- {literal.code(row['url'][:300])}" for row in rows if row["change"] == kind]:
            parts += [f"## {kind.capitalize()}", "\n".join(listed)]
    for row in (row for row in rows if row["change"] == "changed"):
        diff = files.read_text(Path(row["artifacts"]["diff"]))
        fence = "`" * max(3, literal.longest_backticks(diff) + 1)
        parts += [f"## Changed: {literal.code(row['url'][:300])}", f"{fence}diff\n{diff}{fence}"]
    return "\n\n".join(parts) + "\n"
