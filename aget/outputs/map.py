"""The run folder and the result of `aget map`."""

from aget import inputs, urls
from aget.crawling.scope import Scope, guess_type
from aget.envelope import Json, Result, present, to_json
from aget.errors import AgetError, usage_error
from aget.extraction.document import Link, Source
from aget.extraction.literal import link as markdown_link
from aget.extraction.media import Kind
from aget.items import Page, Snapshot
from aget.jobs.fetch import MapJob
from aget.outputs.base import OnePageOutput
from aget.store import files, page_files, runs


class MapOutput(OnePageOutput):
    def __init__(self, job: MapJob) -> None:
        super().__init__("map")
        self._job = job
        self._data: Json = {}

    def save(self, page: Page) -> None:
        metadata = {
            "schema_version": runs.FORMAT,
            "ok": page.status == "ok",
            "command": "map",
            "url": page.url,
        }
        if page.snapshot and page.status == "ok":
            self._data = data = self._describe(page, page.snapshot)
            if not self._job.artifact:
                page_files.write_source(page, self.folder)
                page_files.write_screenshot(page, self.folder, self._job.page)
                data["artifacts"] |= present(debug=page.artifacts.get("debug"))
            files.write_json(self.folder / "links.json", data)
            files.write_text(self.folder / "links.md", _markdown(data) + "\n")
            metadata |= {
                "final_url": page.final_url,
                "artifacts": data["artifacts"],
                "summary": data["summary"],
            }
        outcome = {"sensitive": page.sensitive, "cache": page.cache, "usage": page.usage}
        files.write_json(self.folder / runs.METADATA, metadata | outcome | present(error=page.error))

    def finish(self, interrupted: bool, details: Json) -> Result:
        page = self.finished_page()
        if page.error:
            raise AgetError.from_json(page.error)
        text = to_json(self._data, indent=2) if self._job.output == "json" else _markdown(self._data)
        return Result(self._data, text, warnings=page.warnings)

    def _describe(self, page: Page, snapshot: Snapshot) -> Json:
        links = snapshot.document.links
        scope = Scope.around(
            self._job.links, page.url, inputs.base_url(snapshot.final_url), (u for u, _ in links)
        )
        survivors: dict[str, Link] = {}
        for link in [*links, *page.listed_links]:
            if scope.refusal(link.url) is None:
                survivors.setdefault(urls.duplicate_key(link.url), link)
        kept = sorted(list(survivors.values())[: self._job.max_links])
        return {
            "run_id": self.run_id,
            "summary": {
                "discovered": snapshot.document.link_count + len(page.listed_links),
                "emitted": len(kept),
                "truncated": len(kept) < len(survivors),
                "scope": scope.to_json(),
            },
            "source": {"url": page.url, "final_url": page.final_url}
            | present(artifact=page.artifacts.get("run_id"), cache=page.cache, usage=page.usage),
            "artifacts": {"json": str(self.folder / "links.json"), "markdown": str(self.folder / "links.md")},
            "links": [
                {
                    "url": url,
                    "text": text,
                    "source_url": page.final_url,
                    "same_origin": scope.same_origin(url),
                    "same_path": scope.same_path(url),
                }
                | present(content_type=guess_type(url))
                for url, text in kept
            ],
        }


def page_of_artifact(job: MapJob) -> Page:
    """A stored page with its links: from its source HTML if that was kept, else from its content."""
    from aget.extraction.extract import extract

    assert job.artifact is not None
    stored = runs.find_page(job.artifact)
    if stored.is_external:
        raise usage_error("That run wrote its content to --output, which is yours.", "Map its URL instead.")
    html = stored.source_html()
    kind = Kind.HTML if html is not None or stored.content_format == "html" else Kind.TEXT
    source = Source(stored.final_url, inputs.base_url(stored.final_url), kind, html or stored.content())
    return Page(
        0,
        stored.url,
        final_url=stored.final_url,
        sensitive=stored.sensitive,
        artifacts={"run_id": stored.folder.name},
        snapshot=Snapshot(stored.final_url, extract(source, job.page.content)),
    )


def _markdown(data: Json) -> str:
    summary = data["summary"]
    lines = [f"- {markdown_link(link['text'], link['url'])}" for link in data["links"]]
    counts = f"{summary['emitted']} of {summary['discovered']} links"
    if summary["truncated"]:
        counts += "; raise --max-links for more"
    elif summary["discovered"] and not lines:
        counts += "; --any-path and --any-origin widen the scope"
    return "\n".join([*lines, "", f"({counts})"]).lstrip()
