"""`browse read --all`: scrolls and pages through the tab's list, and keeps a copy of each page."""

import asyncio
import time
from typing import NamedTuple

from playwright.async_api import Error

from aget import urls
from aget.browser import scripts
from aget.browser.plan import Action
from aget.browser.tab import parsing
from aget.browser.tab.parsing import TabCopy
from aget.browser.tab.perform import KINDS, perform
from aget.browser.tab.record import ActionRecord
from aget.browser.tab.session import TabSession
from aget.crawling import next_page
from aget.envelope import Json
from aget.errors import AgetError, Code
from aget.extraction.document import Document
from aget.extraction.doubt import Doubt
from aget.jobs.content import ContentOptions
from aget.jobs.gathering import Gathering, stopped

# Of a page's time, the part that may be spent waiting and scrolling.
WAITING_SHARE = 0.7
# A page that has settled unchanged gets this long to react after all.
REACTING_SECONDS = 3

_MARK = "data-aget-next"
_LATER_PAGE = "The tab was not on the list's first page, so earlier rows are missing."
_WHOLE = ContentOptions(full_page=True)


class Gathered(NamedTuple):
    copies: list[TabCopy]
    warnings: list[str]


class Pager:
    """Each page has `seconds` of its own. One that fails ends the list, and what came before it is kept."""

    def __init__(
        self, tab: TabSession, record: ActionRecord, options: ContentOptions, seconds: float
    ) -> None:
        self._tab, self._record, self._options, self._seconds = tab, record, options, seconds

    async def gather(self, gathering: Gathering) -> Gathered:
        tab = self._tab
        async with asyncio.timeout(self._seconds):
            await tab.navigation.until_loaded()
            copy, document = await self._read(gathering)
            is_later = (await tab.page.evaluate(scripts.read("pager"), ""))["hasEarlier"]
        copies, seen, why = [copy], {document.content}, None
        try:
            while step := await self._next_step(copy, document):
                if why := gathering.limit_reached([len(copy.html) for copy in copies]):
                    break
                async with asyncio.timeout(self._seconds):
                    copy, document = await self._turn(step, gathering, document)
                if document.content in seen:
                    why = "The pager brought nothing new, though it offers more."
                    break
                seen.add(document.content)
                copies.append(copy)
        except AgetError as error:
            why = error.message
        except (Error, TimeoutError):
            why = "The next page did not come."
        finally:
            tab.navigation.visit.refusal = None
        warnings = [_LATER_PAGE] * is_later + ([stopped(len(copies), why)] if why else [])
        return Gathered(copies, warnings + [warning for copy in copies for warning in copy.warnings])

    async def _read(self, gathering: Gathering) -> tuple[TabCopy, Document]:
        tab = self._tab
        await tab.wait_for_content(self._options, self._seconds * WAITING_SHARE, gathering.pages)
        copy = await tab.copy(self._options.backend)
        return copy, await tab.parse(parsing.document, copy, _WHOLE)

    async def _next_step(self, copy: TabCopy, document: Document) -> Json | None:
        if url := document.metadata.get("next_url"):
            if why := next_page.refusal(url, copy.url, document.links, has_login=True):
                raise AgetError(Code.NAVIGATION_BLOCKED, why)
            if urls.without_fragment(url) != urls.without_fragment(copy.url):
                return {"type": "goto", "url": url}
        found = await asyncio.wait_for(self._tab.page.evaluate(scripts.read("pager"), _MARK), self._seconds)
        return {"type": "click", "selector": f"[{_MARK}]"} if found["hasNext"] else None

    async def _settle(self) -> None:
        self._tab.warnings += await self._tab.settle()

    async def _turn(self, step: Json, gathering: Gathering, last: Document) -> tuple[TabCopy, Document]:
        tab = self._tab
        await tab.navigation.run(perform(KINDS[step["type"]], tab, Action(0, step), self._record))
        await tab.navigation.run(self._settle())
        deadline = time.monotonic() + REACTING_SECONDS
        while True:
            copy, document = await self._read(gathering)
            if document.content != last.content or time.monotonic() > deadline:
                break
        if tab.navigation.leaves(tab.page.url):
            raise AgetError(Code.NAVIGATION_BLOCKED, "The next page is on another origin.")
        if (copy.status or 0) >= 400:
            raise AgetError(Code.HTTP, f"The server answered with HTTP {copy.status}.")
        if document.doubt in (Doubt.LOGIN_FORM, Doubt.BOT_CHECK):
            raise AgetError(Code.HTTP, "The next page is a login form or a bot check.")
        return copy, document
