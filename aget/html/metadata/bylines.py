"""Takes from the page's text the title, author and date that its metadata lacks. In doubt, it gives none."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from aget.html import tree
from aget.html.metadata import dates
from aget.html.metadata.declared import MAX_VALUE_CHARS, names_the_site
from aget.html.model import landmarks
from aget.html.model.index import containing
from aget.html.model.page import PageModel
from aget.html.tree import Element

MAX_BYLINE_CHARS = 120
MAX_LABEL_CHARS = 20
MAX_NAME_WORDS = 12
MAX_CANDIDATES = 60
MAX_HEIGHT = 7
# With more different values equally near the title, the page is a list of other pages.
MAX_RIVALS = 3

_AUTHOR_LINK = re.compile(
    r"/(?:authors?|autor(?:en|es)?|auteurs?|staff|writers?|reporters?|contributors?|by)/[^/]"
)
_AUTHOR_CLASS = re.compile(r"author|byline|^vcard$|autor|auteur", re.IGNORECASE)
_NOT_A_NAME_CLASS = re.compile(
    r"bio|desc|im(?:g|age)|avatar|photo|social|date|time|job|role|label|follow", re.IGNORECASE
)
_DATE_CLASS = re.compile(
    r"(?<!up)(?<!vali)date|publish|posted|timestamp|byline|(?:post|entry|article)[-_]*(?:meta|time|info)",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"comment|related|sidebar|caption|credit|footer|teaser|recommend|review|menu|popular|trending",
    re.IGNORECASE,
)
_CHANGED = re.compile(r"updat|modif|aktualis|edited|mis à jour|actualiz", re.IGNORECASE)
_BY = re.compile(
    r"^(?:(?:written|posted|story|words|reviewed|text) )?(?:by|von|par|por|door|av|di|autor(?:in)?"
    r"|author)\b:? *",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r" [|•·–—/-] | (?:on|in|am|le|updated|published)\b|\d", re.IGNORECASE)
_NO_NAME = re.compile(
    r"\b(?:all|more|about|view|posts?|articles?|authors?|follow|share|read|the author|admin)\b|[@:?!]",
    re.IGNORECASE,
)
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[-/]\d\d[-/]\d\d)[-/]")


def complete(declared: Mapping[str, str | None], page: PageModel) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    title = _title(page, declared["title"])
    if title is None:
        return found
    if not declared["title"]:
        headings = chain([title], page.body.iter("h1"), page.body.iter(*tree.HEADINGS))
        shown = (page.line_of(heading) for heading in headings if not page.is_hidden(heading))
        found["title"] = next(filter(None, shown), "")[:MAX_VALUE_CHARS] or None
    if not declared["author"] or names_the_site(declared["author"], declared):
        found["author"] = _nearest(title, _authors(page)) or declared["author"]
    if not declared["published"]:
        in_url = _DATE_IN_URL.search(declared["canonical_url"] or "")
        found["published"] = _nearest(title, _dates(page)) or (in_url and dates.written(in_url[1]))
    return found


def _title(page: PageModel, declared: str | None) -> Element | None:
    """The first heading, unless a later one of the top rank is the declared title."""
    tops = [top for top in islice(page.body.iter("h1"), MAX_CANDIDATES) if tree.line_of(top)]
    named = [top for top in tops if tree.line_of(top)[:40] in (declared or "")]
    first = (heading for heading in page.body.iter(*tree.HEADINGS) if tree.line_of(heading))
    return (
        max(named, key=lambda top: len(tree.line_of(top)), default=None)
        if named
        else tops[0]
        if tops
        else next(first, None)
    )


def _nearest(title: Element, candidates: Iterable[tuple[Element, str | None]]) -> str | None:
    """The first of those that share the smallest box with the title."""
    heights = {box: height for height, box in enumerate(islice(title.iterancestors(), MAX_HEIGHT))}
    by_height: dict[int, list[str]] = {}
    for element, value in candidates:
        for box in (element, *element.iterancestors()) if value else ():
            if box in heights:
                by_height.setdefault(heights[box], []).append(value or "")
                break
            if (
                box.tag == "figure"
                or landmarks.role_of(box) == landmarks.NAVIGATION
                or _ELSEWHERE.search(tree.names(box))
            ):
                break
    values = by_height[min(by_height)] if by_height else []
    return values[0] if 0 < len(set(values)) <= MAX_RIVALS else None


def _authors(page: PageModel) -> Iterable[tuple[Element, str | None]]:
    """The surest kinds of markup first."""
    marked = [
        e for e in page.having("itemprop", "rel") if "author" in f"{e.get('itemprop')} {e.get('rel')}".split()
    ]
    links = page.having("href")
    hrefs = [link.get("href", "") for link in links]
    if _AUTHOR_LINK.search(" ".join(hrefs)):
        marked += [link for link, href in zip(links, hrefs, strict=True) if _AUTHOR_LINK.search(href)]
    classes = [
        name for name in containing(("aut", "byline", "vcard"), page.by_class) if _AUTHOR_CLASS.search(name)
    ]
    named = page.of_class(
        name
        for name in sorted(classes, key=lambda name: "name" not in name.lower())
        if not _NOT_A_NAME_CLASS.search(name)
    )
    return ((element, _name(element)) for element in (*marked[:MAX_CANDIDATES], *named[:MAX_CANDIDATES]))


def _name(element: Element) -> str | None:
    inner = element.find(".//*[@itemprop='name']")
    holder = element if inner is None else inner
    text = holder.get("content") or " ".join(
        " ".join(islice(map(str, holder.itertext()), MAX_CANDIDATES)).split()
    )
    name = _AFTER_NAME.split(_BY.sub("", text), maxsplit=1)[0].strip(" ,.|").replace(" ,", ",")
    is_name = len(text) <= MAX_BYLINE_CHARS and len(name) > 1 and len(name.split()) <= MAX_NAME_WORDS
    return name if is_name and not _NO_NAME.search(name) else None


def _dates(page: PageModel) -> Iterable[tuple[Element, str | None]]:
    marked = [e for e in page.having("itemprop") if "datePublished" in e.get("itemprop", "")]
    named = page.of_class(
        filter(
            _DATE_CLASS.search,
            containing(("date", "publish", "post", "time", "byline", "meta", "info"), page.by_class),
        )
    )
    for element in dict.fromkeys(
        [
            *marked,
            *islice(page.body.iter("time"), MAX_CANDIDATES),
            *page.having("datetime")[:MAX_CANDIDATES],
            *named[:MAX_CANDIDATES],
        ]
    ):
        text = " ".join(" ".join(islice(map(str, element.itertext()), MAX_CANDIDATES)).split())
        names = f"{tree.names(element)} {element.get('itemprop')}"
        if "publish" in names.lower() or not _CHANGED.search(f"{names} {text[:12]} {_text_before(element)}"):
            given = element.get("datetime") or element.get("content")
            shown = dates.written(text) if len(text) <= MAX_BYLINE_CHARS else None
            exact = given and dates.declared(given)
            # Where the two disagree by more than a time zone can explain, people see the text.
            yield element, exact if exact and (not shown or shown[:4] == exact[:4]) else shown


def _text_before(element: Element) -> str:
    before, parent = element.getprevious(), element.getparent()
    if before is not None:
        return ((before.tail or "").strip() or (before.text or "")[:MAX_LABEL_CHARS])[-MAX_LABEL_CHARS:]
    return "" if parent is None else (parent.text or "").strip()[-MAX_LABEL_CHARS:]
