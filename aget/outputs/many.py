"""The folder and the result of `aget batch` and `aget crawl`."""

from collections.abc import Sequence
from pathlib import Path

from aget import urls
from aget.envelope import Json, Result
from aget.errors import Interrupted, usage_error
from aget.items import Page, Target, wants_login
from aget.jobs import headers, values
from aget.jobs.fetch import BatchJob, CrawlJob
from aget.outputs import manifest, metadata, mirror, stream
from aget.outputs.base import Ending, Shown, cut
from aget.outputs.changes import Earlier
from aget.query import semantic, shown
from aget.store import extraction_record, files, journal, output_folder, runs
from aget.store.cache import shaping_of
from aget.store.journal import History, Journal


class ManifestOutput:
    def __init__(self, job: BatchJob | CrawlJob, private: bool, shared_id: str | None = None) -> None:
        """`shared_id` names the job in Redis, if there is one: a worker that restarts keeps its pages."""
        self._job = job
        if isinstance(job, CrawlJob) and job.semantic:
            semantic.loaded_model()  # If it cannot be had, say so before the crawl.
        self.run_id = runs.new_id(job.command)
        self.folder = job.resume or job.output_dir or runs.folder_of(self.run_id)
        self.options = job.page
        self._shaping = None if job.page.content.markdown_converter else shaping_of(job.page)
        self._result: Result | None = None
        self._digests: dict[int, str | None] = {}
        self._lock = output_folder.lock(self.folder)
        try:
            stored = journal.read(self.folder)
            goes_on = bool(
                job.resume or (shared_id and stored and stored.header.get("shared_id") == shared_id)
            )
            self.earlier = Earlier.open(job.since, self.folder, goes_on, private) if job.since else None
            if isinstance(job, CrawlJob) and job.query:
                from aget.outputs.answer import prepare

                prepare(job, self.folder)
            if job.mirror:
                mirror.prepare(job.mirror)
            self.journal = self._reopen(stored, private) if goes_on else self._create(private, shared_id)
        except BaseException:
            self._lock.release()
            raise

    def promise(self, targets: Sequence[Target]) -> None:
        self.journal.add_targets([t._replace(url=urls.without_credentials(t.url)) for t in targets])

    def has_outcome(self, number: int) -> bool:
        return number in self.journal.history.rows

    def folder_of(self, page: Page) -> Path:
        folder = files.make_folder(output_folder.item_folder(self.folder, page.index))
        if self._job.resume or self._job.redis:
            output_folder.clear_item(folder)
        return folder

    def content_path(self, page: Page, folder: Path) -> Path:
        content_format = self.options.content.content_format
        is_source = isinstance(self._job, CrawlJob) and content_format == "html" and not page.sensitive
        return folder / (runs.SOURCE if is_source else runs.CONTENT_NAMES[content_format])

    def show(self, page: Page, content: str) -> Shown:
        return cut(content, self.options)

    def describe(self, page: Page, whole: str | None, folder: Path) -> Json:
        if self.earlier:
            self.earlier.compare(page, whole, folder)
        is_reusable = (
            page.status == "ok"
            and not (page.sensitive or page.doubt)
            and hash(whole) == page.extracted_hash
            and page.snapshot
            and (page.snapshot.etag or page.snapshot.last_modified)
        )
        if whole is not None and page.snapshot and is_reusable and self._shaping:
            extraction_record.write(folder, page.snapshot, whole, self._shaping)
        if whole and isinstance(self._job, CrawlJob):
            self._digests[page.index] = manifest.content_digest(page, whole)
        if page.content:  # Its files are written, whole. The item goes on to feeds and `--jsonl`.
            content_format, showing = self.options.content.content_format, self._job.showing
            url, content_type = page.final_url or "", page.snapshot.content_type if page.snapshot else None
            page.content = shown.text_of(page.content, url, content_format, showing, content_type)
        return metadata.with_outcome(page, folder, metadata.describe(page, self.run_id, self.options))

    def record(self, page: Page) -> None:
        # Printed first: after a kill, a record may come twice but is never missing.
        is_heard = not self._job.jsonl or stream.print_record(page, self._job.showing.brief)
        digest = self._digests.pop(page.index, None)
        self.journal.add_row(page.row() | ({manifest.DIGEST: digest} if digest else {}))
        if not is_heard:
            raise Interrupted

    def close(self, ending: Ending) -> None:
        try:
            self.journal.add_details(ending.details)
            data = manifest.build(self.folder, self.journal.history, ending.details, ending.interrupted)
            if self.earlier:
                self.earlier.conclude(data, self.folder, ending.would_reach)
            if self._job.mirror:
                mirror.write(self._job.mirror, data, self.folder)
            self._result = manifest.write(self.folder, self.journal.history, data)
            if self.earlier and not data["summary"].get("interrupted"):
                output_folder.discard(self.folder / output_folder.PREVIOUS)
            if isinstance(self._job, CrawlJob) and self._job.query:
                from aget.outputs.answer import with_answer

                self._result = with_answer(self._result, self._job, self.folder)
        finally:
            self._lock.release()

    def result(self) -> Result:
        assert self._result is not None
        return self._result

    def _options(self) -> Json:
        options: Json = values.flatten(self._job) | {"resume": None, "retry_failed": False, "jsonl": False}
        for name in ("brief", "links", "base"):  # They belong to one call.
            options.pop(name, None)
        options.pop("urls", None)  # They follow as targets.
        options["redis"] = options["redis"] and "redis://"  # Its address can hold a password.
        options["header"] = sorted(headers.parsed(options["header"]))  # Names alone: a value can be a key.
        return options | ({"url": urls.without_credentials(options["url"])} if "url" in options else {})

    def _create(self, private: bool, shared_id: str | None) -> Journal:
        since = self._job.since
        output_folder.clear(self.folder, keeps_index=since is not None)
        header = {"command": self._job.command, "run_id": self.run_id, "sensitive": private}
        created = Journal.create(self.folder, header | {"shared_id": shared_id, "options": self._options()})
        if since:
            output_folder.share_index(since if since.is_dir() else since.parent, self.folder)
        return created

    def _reopen(self, history: History | None, private: bool) -> Journal:
        if history is None:
            raise usage_error(f"{self.folder} holds no run to resume.", "Start the run again.")
        if private and not history.header.get("sensitive"):
            raise usage_error(
                "That run is public, and a login would add private pages to it.", "Start a new run."
            )
        if history.header.get("sensitive") and not private:
            message = "That run had a password in a URL or a key in a header, which aget does not store."
            raise usage_error(message, "Start it again with a session: see aget session import header.")
        self.run_id = history.header["run_id"]
        needs_links = isinstance(self._job, CrawlJob) and not self._job.redis
        history.rows = {
            number: row
            for number, row in history.rows.items()
            if self._stands(row) and (number in history.found or not needs_links)
        }
        for number, row in history.rows.items():
            output_folder.point_into(self.folder, number, row)
        return Journal.reopen(self.folder, history, self._options())

    def _stands(self, row: Json) -> bool:
        if row["status"] == "ok":
            return output_folder.has_page(self.folder, row)
        if row["status"] == "failed":
            was_put_off = row["error"].get("reason") in ("host_paused", "rate_limited")
            is_mendable = row["error"]["code"] == "io_error" or wants_login(row) or was_put_off
            return not self._job.retry_failed and not is_mendable
        return bool(row["reason"] != "fail_fast")
