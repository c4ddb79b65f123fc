"""Finds a page's links, and makes addresses absolute."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from aget import urls
from aget.extraction.document import Control, Link
from aget.html.tree import Element, line_of

MAX_LINK_TEXT = 300

_NOT_PAGES = ("mailto:", "tel:", "javascript:")
_WRITES = ("post", "put", "patch", "delete")
_SENDING_ATTRIBUTE = re.compile(
    rf"(?:data-)?(?:hx|ic)-(?:{'|'.join(_WRITES)})(?:-to|-from)?|data-(?:post|request)"
)
_SENDING_SCRIPT = re.compile(r"\.(?:submit|requestSubmit|post)\(|['\"](?:POST|PUT|PATCH|DELETE)['\"]")
_CONFIRMING_SCRIPT = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)
_ACTING_ATTRIBUTE = re.compile("click|hx-|ic-|data-(?:post|request|remote)|method|confirm|role")
_LINK_IN_TEXT = re.compile(
    r"\[(?P<text>[^\[\]\n]*)\]\((?P<inline>(?:[^\s()]|\([^\s()]*\))+)[^\n()]*\)|(?P<bare>https?://[^\s<>\"'`\\]+)"
)


class Resolver:
    """Resolves references against a page's address and its `<base>`."""

    def __init__(self, base_url: str, root: Element | None = None) -> None:
        declared = None if root is None else root.find(".//base[@href]")
        base = None if declared is None else urls.resolve(base_url, declared.get("href", ""))
        self.base_url = base if base and urls.is_http(base) else base_url
        self._known: dict[str, str | None] = {}

    def __call__(self, reference: str) -> str | None:
        # Most links of a manual differ only in their fragment.
        page, mark, fragment = reference.strip().partition("#")
        if page not in self._known:
            absolute = urls.resolve(self.base_url, page)
            self._known[page] = absolute and urls.without_userinfo(absolute)
        absolute = self._known[page]
        return absolute and absolute + mark + fragment


def in_html(roots: Iterable[Element], resolve: Resolver) -> tuple[list[Link], int]:
    """The distinct links in page order, and the number of all."""
    found: dict[str, Link] = {}
    count = 0
    has_anchors = None
    for root in roots:
        for element in root.iter("a", "area", "frame"):
            reference = element.get("src" if element.tag == "frame" else "href", "")
            if url := _page_url(reference, resolve):
                count += 1
                if "#" in url and (parts := urls.split_route_anchor(url))[1]:
                    has_anchors = _routes_have_anchors(root) if has_anchors is None else has_anchors
                    url = parts[0] if has_anchors else url
                found[url] = _joined(found.get(url), url, element)
    return list(found.values()), count


def in_text(text: str, resolve: Resolver) -> tuple[list[Link], int]:
    """As `in_html`, for Markdown links and bare URLs."""
    found: dict[str, str] = {}
    count = 0
    for match in _LINK_IN_TEXT.finditer(text):
        if url := _page_url(match["inline"] or match["bare"].rstrip(".,;:!?)]"), resolve):
            count += 1
            found[url] = found.get(url) or (match["text"] or "")[:MAX_LINK_TEXT]
    return [Link(*link) for link in found.items()], count


def _page_url(reference: str, resolve: Resolver) -> str | None:
    reference = reference.strip()
    if not reference or reference[:11].lower().startswith(_NOT_PAGES):
        return None
    if "#" not in reference:
        return resolve(reference)
    if not (route := urls.route(reference)):
        return None if reference[0] == "#" else resolve(urls.without_fragment(reference))
    page = resolve(urls.without_fragment(reference))
    return page and urls.resolve(page, route)


def _routes_have_anchors(part: Element) -> bool:
    """Whether `#/guide?id=x` names a heading on this site. On others it names a record, which is a page."""
    root = part.getroottree().getroot()
    named = {unquote(urls.split_route_anchor(link.get("href", ""))[1]) for link in root.iter("a")} - {""}
    headings = root.iter("h1", "h2", "h3", "h4", "h5", "h6")
    return any(heading.get("id") in named for heading in headings) or any(
        "$docsify" in (script.text or "") for script in root.iter("script")
    )


def _joined(earlier: Link | None, url: str, element: Element) -> Link:
    """One link for all that name an address. A record's Delete button often has the address of its page."""
    control = _control(element)
    if earlier is None or (earlier.control in (Control.SENDS, Control.BUTTON) and not control):
        return Link(url, _label(element) or (earlier.text if earlier else ""), control)
    if earlier.text and control != Control.CONFIRMS:
        return earlier
    return Link(
        url, earlier.text or _label(element), control if control == Control.CONFIRMS else earlier.control
    )


@lru_cache(maxsize=1024)
def _may_act(*attributes: str) -> bool:
    return any(map(_ACTING_ATTRIBUTE.search, attributes))


def _control(element: Element) -> str:
    if not _may_act(*element.keys()):
        return ""
    given = {str(name): str(value) for name, value in element.items() if value != "false"}
    script = " ".join(value for name, value in given.items() if "click" in name)
    if _SENDING_SCRIPT.search(script) or any(
        _SENDING_ATTRIBUTE.fullmatch(name) or (name.endswith("method") and value.strip().lower() in _WRITES)
        for name, value in given.items()
    ):
        return Control.SENDS
    if _CONFIRMING_SCRIPT.search(script) or any("confirm" in name for name in given):
        return Control.CONFIRMS
    return Control.BUTTON if given.get("role") == "button" or "data-remote" in given else ""


def _label(element: Element) -> str:
    if text := line_of(element):
        return text[:MAX_LINK_TEXT]
    labels = (part.get(name) for part in element.iter() for name in ("aria-label", "alt", "title"))
    return " ".join(next(filter(None, labels), "").split())[:MAX_LINK_TEXT]
