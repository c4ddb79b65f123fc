"""The file and the result of `aget get --raw`."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from aget.envelope import Json, Result
from aget.errors import AgetError
from aget.items import Page, usage_of
from aget.jobs.fetch import GetJob
from aget.outputs.base import OutputText
from aget.outputs.get import GetOutput
from aget.store import files

CHUNK_BYTES = 1024 * 1024


class RawOutput(GetOutput):
    def __init__(self, job: GetJob) -> None:
        super().__init__(job)
        self._saved: Json = {}

    def content_path(self, page: Page, folder: Path) -> None:
        return None

    def show(self, page: Page, content: str) -> OutputText:
        return OutputText("")

    def describe(self, page: Page, whole: str | None, folder: Path) -> Json:
        with page.raw_body or contextlib.nullcontext():
            return super().describe(page, whole, folder)

    def _save(self, page: Page, path: Path) -> None:
        body = page.raw_body
        assert body is not None
        digest = hashlib.sha256()
        for chunk in _chunks(body):
            digest.update(chunk)
        body.seek(0)
        files.write_users_bytes(path, _chunks(body))
        self._saved = {"raw": {"bytes": body.tell(), "sha256": digest.hexdigest()}}
        page.usage = usage_of("", body.tell(), page.tokens_per_byte)

    def _data(self, page: Page) -> Json:
        return super()._data(page) | self._saved

    def result(self) -> Result:
        if (page := self.finished_page()).error:
            raise AgetError.from_json(page.error)
        result = super().result()
        result.data.pop("content", None)
        result.notes.append(f"Saved {self._saved['raw']['bytes']:,} bytes to {self._job.output}")
        return result


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk
