"""The successful pages of a batch or crawl, found relative to their manifest so that a folder can move."""

import os
from pathlib import Path

from aget.envelope import Json
from aget.errors import AgetError, Code, io_error, usage_error
from aget.store import files, runs
from aget.store.output_folder import MANIFEST, item_folder
from aget.store.runs import StoredPage


class Collection:
    def __init__(self, given: Path, allow_private_content: bool) -> None:
        """Takes a manifest or its folder."""
        self.path = (given / MANIFEST if given.is_dir() else given).resolve()
        self.folder = self.path.parent
        try:
            manifest = files.read_object(self.path)
            self.run_id = manifest.get("run_id")
            self.rows: dict[int, Json] = {
                int(row["index"]): row
                for row in manifest["items"]
                if row["status"] == "ok" and "duplicate_of" not in row and row["artifacts"]["content"].strip()
            }
        except OSError as error:
            raise io_error(error) from None
        except (ValueError, TypeError, LookupError, AttributeError):
            message = f"{self.path} is not the manifest of a batch or crawl."
            raise usage_error(message, "Give the manifest.json of one.") from None
        self._is_allowed = allow_private_content
        # The pages of one run are all private or all public.
        self.sensitive = any(self.page(number).sensitive for number in list(self.rows)[:1])

    def content_file(self, number: int) -> str:
        name = os.path.basename(self.rows[number]["artifacts"]["content"])  # noqa: PTH119
        return f"{self.folder}/items/{number:06d}/{name}"

    def page(self, number: int) -> StoredPage:
        folder = item_folder(self.folder, number)
        if folder.resolve() != folder:
            raise usage_error(f"{folder} leads out of the manifest's folder.", "Fetch the pages again.")
        page = runs.read_page(folder)
        if page.is_external or page.url != self.rows[number].get("url"):
            raise AgetError(
                Code.USAGE, f"{folder} does not belong to this manifest.", "Fetch the pages again."
            )
        page.check_consent(self._is_allowed)
        return page
