"""Recognises other views of a page, such as its history or print form, by more than their name."""

import re
from urllib.parse import unquote

from aget import urls
from aget.crawling.actions import ACTION_KEY

# These are a view of some page, even where that page is known by another address.
_PLAIN_VIEW = re.compile(
    rf"[?&;](?:{ACTION_KEY}=_?(?:history|revisions?|diff|raw|info|print|source|backlink|export_\w+"
    r"|(?:un)?watch|login|register|media|recent)(?=$|[&;#])"
    r"|(?:oldid|diff|printable|mobileaction|useskin|returnto|redirect_to)=)",
    re.IGNORECASE,
)
# These are a view only if the address without them is a known page.
_VIEW_PARAMETER = re.compile(
    rf"(?<=[?&])(?:{ACTION_KEY}|view|display|layout|format|output|print|raw|plain|amp|tab|style|theme|skin|lang"
    r"|locale|hl|rev|revision|version|redirect|replytocom|share|highlight|idx|whitespace)(?:=[^&#]*+)?(?:&|$|(?=#))",
    re.IGNORECASE,
)
_VIEW_ENDING = re.compile(r"(?:\.(?:md|txt|html|pdf|atom)|/(?:history|revisions|diff|annotate|raw|print))$")
_EMPTY_QUERY = re.compile(r"[?&](?=#|$)")
# A wiki's tool that is handed a page, as in `Special:WhatLinksHere/Tea`.
_TOOL_ON_PAGE = re.compile(r"[/=]\w++:\w++/([^?&#]++)$")


def is_plain_view(url: str, source_url: str) -> bool:
    if "=" in url and _PLAIN_VIEW.search(url):
        return True
    address = url.split("/", 3)[-1]
    tool = _TOOL_ON_PAGE.search(f"/{address}") if ":" in address else None
    return bool(tool and unquote(source_url).endswith((f"/{unquote(tool[1])}", f"={unquote(tool[1])}")))


def viewed_page(url: str) -> str | None:
    """The address without what chooses a view, if it has any: a parameter, or an ending such as `.md`."""
    if "?" not in url:
        return url[: ending.start()] if (ending := _VIEW_ENDING.search(url)) else None
    page = _EMPTY_QUERY.sub("", _VIEW_PARAMETER.sub("", urls.split_route_anchor(url)[0]))
    return page if page != url else None
