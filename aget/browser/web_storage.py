"""Reads and writes the web storage of a browser context, without contacting any site."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from playwright.async_api import BrowserContext, Page

from aget.sessions.model import Storage

# `Object.entries` would miss an item that is named like a method, such as "key".
_READ = """() => {
  const items = (store) =>
    Array.from({ length: store.length }, (_, i) => [store.key(i), store.getItem(store.key(i))]);
  return [location.origin, items(localStorage), items(sessionStorage)];
}"""
_WRITE = "(items) => items.forEach(([name, value]) => localStorage.setItem(name, value))"


async def read_page(page: Page) -> Storage:
    origin, local, session = await page.evaluate(_READ)
    return Storage(origin, dict(sorted(local)), dict(sorted(session)))


async def read_origins(context: BrowserContext, origins: Sequence[str]) -> list[Storage]:
    found = []
    for origin in origins:
        async with _blank_page(context, origin) as page:
            found.append(await read_page(page))
    return found


async def write_origins(context: BrowserContext, origins: Sequence[Storage]) -> None:
    for storage in origins:
        async with _blank_page(context, storage.origin) as page:
            await page.evaluate(_WRITE, [list(item) for item in storage.local_storage.items()])


@contextlib.asynccontextmanager
async def _blank_page(context: BrowserContext, origin: str) -> AsyncIterator[Page]:
    async with await context.new_page() as page:
        # A service worker would answer ahead of the route.
        devtools = await context.new_cdp_session(page)
        await devtools.send("Network.enable")
        await devtools.send("Network.setBypassServiceWorker", {"bypass": True})
        blank = '<link rel="icon" href="data:,">'
        await page.route("**/*", lambda route: route.fulfill(body=blank, content_type="text/html"))
        await page.goto(origin)
        yield page
