"""Reading a page as `--brief` and `--links` show it. Budgets and offsets count the shortened text."""

from typing import TYPE_CHECKING

from aget import urls
from aget.envelope import Json
from aget.jobs.query import Reading
from aget.jobs.showing import Showing
from aget.steps import Step

if TYPE_CHECKING:
    from aget.query.reading import View, Whole


def base_of(final_url: str) -> str:
    """What a page's short links are relative to. It is printed, so it has no query, which can be a secret."""
    is_place = urls.is_http(final_url) or urls.is_file(final_url)
    return urls.without_credentials(final_url).partition("#")[0].partition("?")[0] if is_place else ""


def text_of(content: str, final_url: str, content_format: str, showing: Showing) -> str:
    if not showing.changes_text or content_format != "markdown":
        return content
    from aget.query.brief import shorten

    return shorten(content, final_url, showing)


def view_of(page: "Whole", final_url: str, reading: Reading, showing: Showing) -> "View":
    from aget.query.reading import read

    if showing.changes_text and page.content_format == "markdown":
        from aget.query.brief import shorten, shorten_with_anchors

        text, anchors = shorten_with_anchors(page.text, final_url, showing, page.anchors)
        omitted = [
            part._replace(markdown=shorten(part.markdown, final_url, showing)) for part in page.omitted
        ]
        page = page._replace(text=text, anchors=anchors, omitted=omitted)
    view = read(page, reading)
    if view.step is None:
        return view
    step = with_flags(view.step, showing)
    return view._replace(step=step, described=view.described | {"next_command": step.argv()})


def with_flags(step: Step, showing: Showing) -> Step:
    return step._replace(options={**step.options, **showing.step_options()})


def base_entry(whole: str, final_url: str, showing: Showing) -> Json:
    """`data.base`, for a page whose links are shown short."""
    base = base_of(final_url)
    return {"base": base} if base and showing.writes_short and "](" in whole else {}


def link_notes(data: Json, showing: Showing) -> list[str]:
    """How to follow the links of a reply that has this `data`."""
    if "base" not in data:
        return []
    follow = Step("To follow a short link", "get", ["LINK"], {"base": data["base"]}).for_shell()
    is_thinned = showing.links is None and "links" not in data
    return [follow, *(["Each page is linked once; --links short gives every link."] if is_thinned else [])]
