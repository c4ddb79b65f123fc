"""The folder and the result of `aget batch` and `aget crawl`."""

from collections.abc import Sequence

from aget import arguments, urls
from aget.envelope import Json, Result
from aget.items import Page, Target
from aget.options import BatchJob, CrawlJob
from aget.store import files, manifest, output_folder, page_files, runs
from aget.store.journal import Journal


class ManifestOutput:
    def __init__(self, job: BatchJob | CrawlJob, private: bool) -> None:
        self._job = job
        self.run_id = runs.new_id(job.command)
        self.folder = job.output_dir or runs.folder_of(self.run_id)
        self._lock = output_folder.lock(self.folder)
        output_folder.clear(self.folder)
        options = arguments.flatten(job)
        options.pop("urls", None)  # They follow as targets.
        if "url" in options:
            options["url"] = urls.without_credentials(options["url"])
        self._journal = Journal(
            self.folder,
            {"command": job.command, "run_id": self.run_id, "sensitive": private, "options": options},
        )

    def promise(self, targets: Sequence[Target]) -> None:
        self._journal.add_targets([t._replace(url=urls.without_credentials(t.url)) for t in targets])

    def save(self, page: Page) -> None:
        folder = files.make_folder(output_folder.item_folder(self.folder, page.index))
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
        page_files.write_metadata(page, folder, page_files.describe(page, self.run_id, self._job.page))

    def record(self, page: Page) -> None:
        self._journal.add_row(page.row())

    def finish(self, interrupted: bool, details: Json) -> Result:
        try:
            return manifest.write(self.folder, self._journal.history, details)
        finally:
            self._lock.release()
