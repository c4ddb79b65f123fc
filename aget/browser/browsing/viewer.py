"""Looks at the page, and remembers what the agent has been shown of it."""

import asyncio

from playwright.async_api import Error, Page

from aget import urls
from aget.browser import scripts
from aget.browser.actions import elements
from aget.browser.actions.audit import Audit
from aget.browser.actions.targets import Targets
from aget.browser.browsing import view
from aget.browser.browsing.lines import Sight, ViewLine, read_sight
from aget.browser.guard import RAW_URL
from aget.envelope import Result, present
from aget.jobs.browse import LookJob
from aget.limits import MAX_BODY_BYTES, body_too_large
from aget.steps import NextStep

MAX_URL_CHARS = 200


class Viewer:
    def __init__(self, page: Page, targets: Targets, audit: Audit) -> None:
        self._page, self._targets, self._audit = page, targets, audit
        self.last: Sight | None = None
        self._known: frozenset[str] = frozenset()

    @property
    def url(self) -> str:
        if self._page.url.startswith(RAW_URL):
            return "raw:"
        return self._audit.shown(urls.without_credentials(self._page.url))

    async def see(self) -> Sight:
        while True:
            try:
                outline = await (await self._targets.controls()).evaluate(scripts.read("outline"))
                break
            except Error as error:
                if not elements.is_stale(error):
                    raise
                await asyncio.sleep(elements.POLL_SECONDS)
        if len(outline) > MAX_BODY_BYTES:
            raise body_too_large()
        return read_sight(outline, self._targets.documents, self._page.url, self._audit.redaction.scrub)

    def look(self, sight: Sight, job: LookJob, budget: int) -> Result:
        if job.query:
            excerpt = view.matching(sight, job.query, job.offset, budget)
        elif job.offset:
            excerpt = view.onward(view.in_order(sight), job.offset, budget)
        else:
            self.last, heading = sight, self._heading(sight)
            excerpt = _under(heading, view.whole(sight, budget - heading.tokens))
        self._known &= {line.plain for line in sight.lines}
        return self._reply(excerpt, job)

    def changes(self, sight: Sight, budget: int, has_posted: bool) -> Result:
        before, self.last, heading = self.last, sight, self._heading(sight)
        budget -= heading.tokens
        excerpt = before and view.changes(before, sight, budget, has_posted)
        if not before or not excerpt:
            # The site's menus were offered once, and `look` has them.
            known = self._known | {line.plain for line in before.region("around")} if before else self._known
            excerpt = _under(heading, view.whole(sight, budget, known))
        elif (before.url, before.title) != (sight.url, sight.title):
            excerpt = _under(heading, excerpt)
        self._known &= {line.plain for line in sight.lines}
        return self._reply(excerpt, LookJob())

    def _heading(self, sight: Sight) -> ViewLine:
        address = self.url.removeprefix(urls.origin(self.url)) if urls.is_http(self.url) else self.url
        return ViewLine(" ".join(filter(None, ["Page:", sight.title, f"({address[:MAX_URL_CHARS]})"])))

    def _reply(self, excerpt: view.Excerpt, job: LookJob) -> Result:
        self._known |= {line.plain for line in excerpt.lines}
        text = "\n".join(line.written(self._targets.reference) for line in excerpt.lines)
        options = {"query": job.query, "offset": excerpt.offset, "max_tokens": job.max_tokens}
        steps = [NextStep("More", "browse look", (), options)] if excerpt.offset else []
        return Result({"content": text} | present(next_offset=excerpt.offset), text, steps=steps)


def _under(heading: ViewLine, excerpt: view.Excerpt) -> view.Excerpt:
    return excerpt._replace(lines=[heading, *excerpt.lines])
