"""Recognises links that act on a page or show it another way. A page's name is never enough."""

import re
from urllib.parse import unquote

from aget import urls

_ACTION = r"(?:(?:_|ve|form_?|page_?)?action|do|act|op|cmd|task|mode)"
# As `edit`, `_new`, `deletePage` or `article.edit`, but not `editorial`, `news` or `edit_history`.
_CHANGE = (
    r"(?:\w+\.|_|form|visual|bulk[-_]?)?(?:edit|create|delete|remove|destroy|trash|revert|rollback)"
    r"(?:[-_]?(?:page|post|source|section|comment|item|entry|file|form|user|topic|article|record))?"
    r"|_?(?:new|add)[-_]?(?:page|post|comment|topic|entry)|_new|new(?<!mode=new)|add|del|rename|undo"
)
_CHANGES = re.compile(rf"[?&;]{_ACTION}=(?:{_CHANGE})(?=$|[&;#])", re.IGNORECASE)
# These are a view of some page, even where that page is known by another address.
_PLAIN_VIEW = re.compile(
    rf"[?&;](?:{_ACTION}=_?(?:history|revisions?|diff|raw|info|print|source|backlink|export_\w+|purge"
    r"|(?:un)?watch|login|register|media|recent)(?=$|[&;#])"
    r"|(?:oldid|diff|printable|mobileaction|useskin|returnto|redirect_to)=)",
    re.IGNORECASE,
)
# These are a view only if the address without them is a known page.
_VIEW_PARAMETER = re.compile(
    rf"(?<=[?&])(?:{_ACTION}|view|display|layout|format|output|print|raw|plain|amp|tab|style|theme|skin|lang"
    r"|locale|hl|rev|revision|version|redirect|replytocom|share|highlight|idx|whitespace)(?:=[^&#]*+)?(?:&|$|(?=#))",
    re.IGNORECASE,
)
_EMPTY_QUERY = re.compile(r"[?&](?=#|$)")
# A wiki's tool that is handed a page, as in `Special:WhatLinksHere/Tea`.
_TOOL_ON_PAGE = re.compile(r"[/=]\w++:\w++/([^?&#]++)$")


def changes_something(url: str) -> bool:
    return "=" in url and bool(_CHANGES.search(url))


def is_plain_view(url: str, source_url: str) -> bool:
    if "=" in url and _PLAIN_VIEW.search(url):
        return True
    address = url.split("/", 3)[-1]
    tool = _TOOL_ON_PAGE.search(f"/{address}") if ":" in address else None
    return bool(tool and unquote(source_url).endswith((f"/{unquote(tool[1])}", f"={unquote(tool[1])}")))


def viewed_page(url: str) -> str | None:
    """The address without what chooses a view, if it has any: a parameter, or the `.md` of a source."""
    if "?" not in url:
        return url.removesuffix(".md") if url.endswith(".md") else None
    page = _EMPTY_QUERY.sub("", _VIEW_PARAMETER.sub("", urls.split_route_anchor(url)[0]))
    return page if page != url else None
