"""Knows a manual's page in a plain frame, whose main content is certain and needs no model."""

from aget.html import tree
from aget.html.model import landmarks
from aget.html.model.index import containing
from aget.html.model.page import PageModel
from aget.html.tree import HEADINGS, Element

_CODE_TAGS = ("pre", "code", "tt", "kbd", "samp", "var")
# Parts of class names and ids. Templates use them whatever the page's language.
_FRAME_NAMES = ("nav", "menu", "footer", "sidebar", "related", "share", "social", "crumb", "newsletter")
_POST_NAMES = ("author", "user", "byline", "comments", "reply")
# A manual has a piece of code for this many characters, or for fewer.
_CHARS_PER_CODE = 400
_MAX_DEPTH = 12


def find_section(page: PageModel) -> tuple[Element, list[Element]] | None:
    """The one section that has most of the text, and the parts of the frame, which are all the rest."""
    if page.tags.keys().isdisjoint(_CODE_TAGS) or "time" in page.tags:
        return None
    frame = {
        *page.of_class(containing(_FRAME_NAMES, page.by_class)),
        *page.landmarks.having(*landmarks.FRAME),
    }
    frame.update(map(page.by_id.__getitem__, containing(_FRAME_NAMES, page.by_id)))
    mixed = tree.with_ancestors([*frame, *page.of_class(containing(_POST_NAMES, page.by_class))])
    box, around = page.body, []
    for _ in range(_MAX_DEPTH):
        loose = [box.text, *(child.tail for child in box)]
        others = [child for child in box if child not in frame and _has_text(child)]
        if len(others) != 1 or "".join(filter(None, loose)).strip():
            return None
        around += [child for child in box if child in frame]
        box = others[0]
        if box not in mixed:
            return (box, around) if _is_section(box, around) else None
    return None


def _has_text(element: Element) -> bool:
    return any(text.strip() for text in element.itertext())


def _is_section(box: Element, frame: list[Element]) -> bool:
    """It begins with its heading and is full of code, and the frame holds nothing that may be content."""
    text, heading = tree.text_of(box), next(box.iter(*HEADINGS), None)
    if heading is None or not text.lstrip().startswith(tree.text_of(heading).strip()):
        return False
    if any(part.tag not in tree.BLOCK_TAGS for part in (box, *frame)):
        return False
    if any(next(part.iter("h1", "main", "article", "pre"), None) is not None for part in frame):
        return False
    is_most = len(text) > sum(len(tree.line_of(part)) for part in frame)
    return is_most and _CHARS_PER_CODE * len(list(box.iter(*_CODE_TAGS))) >= len(text)
