"""The successful pages of a batch or crawl, found relative to their manifest so that a folder can move."""

from collections.abc import Iterator
from pathlib import Path

from aget.envelope import Json
from aget.errors import AgetError, Code, io_error, usage_error
from aget.steps import NextStep
from aget.store import files, journal, runs
from aget.store.output_folder import MANIFEST, item_files, item_folder, run_files
from aget.store.runs import StoredPage


class Listing:
    """What a manifest lists. A page is opened only when it is asked for."""

    def __init__(self, given: Path, allow_private_content: bool) -> None:
        self.path = manifest_path(given)
        self.folder = self.path.parent
        try:
            manifest = files.read_object(self.path)
            self.run_id = manifest.get("run_id")
            self.summary: Json = dict(manifest["summary"])
            self.gone = [row for row in manifest.get("unreached", ()) if row["change"] == "gone"]
            succeeded = (row for row in manifest["items"] if row["status"] == "ok")
            self._rows = {int(row["index"]): _essentials(row) for row in succeeded}
        except OSError as error:
            if isinstance(error, FileNotFoundError) and (history := journal.read(self.folder)):
                step = NextStep("To finish it", history.header["command"], (), {"resume": str(self.folder)})
                message = f"The run in {self.folder} has not finished, so it has no manifest yet."
                raise usage_error(message, step) from None
            raise io_error(error) from None
        except (ValueError, TypeError, LookupError, AttributeError):
            message = f"{self.path} is not the manifest of a batch or crawl."
            raise usage_error(message, "Give the manifest.json of one.") from None
        self.all_rows = list(self._rows.values())
        # Each page once, though several links may have led to it.
        self.rows = {number: row for number, row in self._rows.items() if "duplicate_of" not in row}
        self._is_allowed = allow_private_content

    def content_file(self, number: int) -> str:
        return f"{self.folder}/items/{number:06d}/{self._rows[number]['content_name']}"

    def files(self) -> Iterator[Path]:
        """All that make up the run."""
        yield self.path
        yield from run_files(self.folder, None)
        for number in self._rows:
            yield from item_files(item_folder(self.folder, number))

    def page(self, number: int) -> StoredPage:
        folder = item_folder(self.folder, number)
        if folder.resolve() != folder:
            raise usage_error(f"{folder} leads out of the manifest's folder.", "Fetch the pages again.")
        page = runs.read_page(folder)
        if page.is_external or page.url != self._rows[number]["url"]:
            raise AgetError(
                Code.USAGE, f"{folder} does not belong to this manifest.", "Fetch the pages again."
            )
        page.check_consent(self._is_allowed)
        return page


def manifest_path(given: Path) -> Path:
    """Takes a manifest or its folder."""
    return (given / MANIFEST if given.is_dir() else given).resolve()


class Collection(Listing):
    """Refuses a private run at once, unless there is consent."""

    def __init__(self, given: Path, allow_private_content: bool) -> None:
        super().__init__(given, allow_private_content)
        # The pages of one run are all private or all public.
        self.sensitive = any(self.page(number).sensitive for number in list(self.rows)[:1])


def _essentials(row: Json) -> Json:
    """A manifest of many pages is too large to keep whole."""
    kinds = {"source_url": str, "duplicate_of": int, "doubt": str}
    kept = {key: kind(row[key]) for key, kind in kinds.items() if row.get(key) is not None}
    name = row["artifacts"]["content"].replace("\\", "/").rpartition("/")[2]
    url = str(row["url"])
    return kept | {
        "index": int(row["index"]),
        "url": url,
        "final_url": str(row.get("final_url") or url),
        "content_name": name,
    }
