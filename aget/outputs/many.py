"""The folder and the result of `aget batch` and `aget crawl`."""

from collections.abc import Callable, Sequence

from aget import urls
from aget.envelope import Json, Result
from aget.errors import usage_error
from aget.items import Page, Target
from aget.jobs import values
from aget.jobs.fetch import BatchJob, CrawlJob
from aget.outputs import manifest, mirror
from aget.outputs.changes import Earlier
from aget.store import files, journal, output_folder, page_files, runs
from aget.store.journal import History, Journal


class ManifestOutput:
    def __init__(self, job: BatchJob | CrawlJob, private: bool, shared_id: str | None = None) -> None:
        """`shared_id` names the job in Redis, if there is one: a worker that restarts keeps its pages."""
        self._job = job
        self.run_id = runs.new_id(job.command)
        self.folder = job.resume or job.output_dir or runs.folder_of(self.run_id)
        # Whether a page of the earlier run would have been reached, were it still linked.
        self.would_reach: Callable[[str], bool] = lambda url: False
        self._lock = output_folder.lock(self.folder)
        try:
            stored = journal.read(self.folder)
            goes_on = bool(
                job.resume or (shared_id and stored and stored.header.get("shared_id") == shared_id)
            )
            self.earlier = Earlier.open(job.since, self.folder, goes_on, private) if job.since else None
            if job.mirror:
                mirror.prepare(job.mirror)
            self.journal = self._reopen(stored, private) if goes_on else self._create(private, shared_id)
        except BaseException:
            self._lock.release()
            raise

    def promise(self, targets: Sequence[Target]) -> None:
        self.journal.add_targets([t._replace(url=urls.without_credentials(t.url)) for t in targets])

    def save(self, page: Page) -> None:
        folder = files.make_folder(output_folder.item_folder(self.folder, page.index))
        if self._job.resume or self._job.redis:
            output_folder.clear_item(folder)
        content_format = self._job.page.content.content_format
        if page.content is not None:
            if isinstance(self._job, CrawlJob) and content_format == "html" and not page.sensitive:
                page_files.write_content(page, folder / runs.SOURCE)
                page.artifacts["source_html"] = page.artifacts["content"]
            else:
                page_files.write_content(page, folder / runs.CONTENT_NAMES[content_format])
                page_files.write_source(page, folder)
            page_files.write_whole(page, folder)
            page_files.write_screenshot(page, folder, self._job.page)
        if self.earlier:
            self.earlier.compare(page, folder)
        page_files.write_metadata(page, folder, page_files.describe(page, self.run_id, self._job.page))

    def record(self, page: Page) -> None:
        self.journal.add_row(page.row())

    def finish(self, interrupted: bool, details: Json) -> Result:
        try:
            self.journal.add_details(details)
            data = manifest.build(self.folder, self.journal.history, details, interrupted)
            if self.earlier:
                self.earlier.conclude(data, self.folder, self.would_reach)
            if self._job.mirror:
                mirror.write(self._job.mirror, data, self.folder)
            result = manifest.write(self.folder, self.journal.history, data)
            if self.earlier and not result.interrupted:
                output_folder.discard(self.folder / output_folder.PREVIOUS)
            return result
        finally:
            self._lock.release()

    def _options(self) -> Json:
        options: Json = values.flatten(self._job) | {"resume": None, "retry_failed": False, "jsonl": False}
        options.pop("urls", None)  # They follow as targets.
        options["redis"] = options["redis"] and "redis://"  # Its address can hold a password.
        return options | ({"url": urls.without_credentials(options["url"])} if "url" in options else {})

    def _create(self, private: bool, shared_id: str | None) -> Journal:
        output_folder.clear(self.folder)
        header = {"command": self._job.command, "run_id": self.run_id, "sensitive": private}
        return Journal.create(self.folder, header | {"shared_id": shared_id, "options": self._options()})

    def _reopen(self, history: History | None, private: bool) -> Journal:
        if history is None:
            raise usage_error(f"{self.folder} holds no run to resume.", "Start the run again.")
        if history.header.get("sensitive") and not private:
            message = "That run had a password in a URL, which aget does not store."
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
            return not self._job.retry_failed and row["error"]["code"] != "io_error"
        return bool(row["reason"] != "fail_fast")
