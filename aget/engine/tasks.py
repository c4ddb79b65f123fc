"""What a run asks of page workers. Each task imports for itself, so the run never loads the extractor."""

from aget.extraction.document import Document, Source
from aget.extraction.doubt import Doubt
from aget.jobs.content import ContentOptions


def load_extractor() -> None:
    import aget.extraction.extract
    import aget.html.convert  # noqa: F401
    from aget.html.main_content.model import shipped_model
    from aget.workers.process import collect_rarely

    shipped_model()
    collect_rarely()


def extract_without_source(source: Source, options: ContentOptions) -> Document:
    """The caller has the source already, so it is not sent back."""
    from aget.extraction.extract import extract

    document = extract(source, options)
    document.source_html = document.source_html and ""
    return document


def gap_of(html: str, url: str, frames: bool, shadow_roots: bool, has_route: bool) -> str | None:
    """Why a browser should be given the page, as the end of the sentence "The page ..."."""
    from aget.html import obstacles, tree
    from aget.html.partial import Gap, find_gap

    gap = find_gap(html, url, frames, shadow_roots)
    if not gap and has_route and "<script" in html.lower():
        gap = Gap.ROUTE
    # Running a bot check's script would be a way around it.
    return gap.value if gap and obstacles.find(tree.parse(html)) != Doubt.BOT_CHECK else None


def has_match(html: str, selector: str) -> bool:
    from aget.html import tree

    return bool(tree.select(tree.parse(html), selector))
