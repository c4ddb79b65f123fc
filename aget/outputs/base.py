"""Where a run's pages go."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from aget.envelope import Json, Result
from aget.errors import Interrupted
from aget.items import Page, Target
from aget.store import files, runs


class Output(Protocol):
    run_id: str
    folder: Path

    def promise(self, targets: Sequence[Target]) -> None:
        """Note targets that must each end in one outcome."""

    def save(self, page: Page) -> None:
        """Write a page's files."""

    def record(self, page: Page) -> None:
        """Note a page's outcome."""

    def finish(self, interrupted: bool, details: Json) -> Result:
        """Write what describes the whole run."""


class OnePageOutput:
    """What get and map share."""

    def __init__(self, suffix: str) -> None:
        self.run_id = runs.new_id(suffix)
        self.folder = files.make_folder(runs.folder_of(self.run_id))
        self._page: Page | None = None

    def promise(self, targets: Sequence[Target]) -> None:
        """There is no manifest to hold to account."""

    def record(self, page: Page) -> None:
        self._page = page

    def finished_page(self) -> Page:
        if self._page is None:
            self.folder.rmdir()
            raise Interrupted
        return self._page
