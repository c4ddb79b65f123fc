"""The actions that move about: scroll, back and goto."""

from playwright.async_api import ElementHandle

from aget import urls
from aget.browser import scripts
from aget.browser.tab.errors import leaves_origin, not_supported
from aget.browser.tab.tabs import ActionTab
from aget.browser.tab.targets import Targets


async def scroll(targets: Targets, element: ElementHandle | None, direction: str) -> None:
    if element:
        await element.evaluate("(node) => node.scrollIntoView({ block: 'center', behavior: 'instant' })")
    else:
        await (await targets.controls()).evaluate(scripts.read("scroll"), direction)


async def back(tab: ActionTab) -> None:
    earlier = await tab.watch.earlier_url()
    if earlier in (None, "about:blank"):
        raise not_supported("There is no earlier page.", "Use goto.")
    if tab.watch.leaves(earlier):
        raise leaves_origin()
    await tab.page.go_back(wait_until="commit", timeout=0)


async def goto(tab: ActionTab, address: str) -> None:
    here = tab.watch.home if tab.watch.leaves(tab.page.url) else tab.page.url
    url = urls.resolve(here, address)
    if not url or not (urls.is_http(url) or urls.is_file(url)) or tab.watch.leaves(url):
        raise leaves_origin()
    await tab.page.goto(urls.without_credentials(url), wait_until="commit", timeout=0)
