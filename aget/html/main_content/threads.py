"""Keeps a thread's state, and each of its posts under its author and date."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import compress, islice
from typing import NamedTuple

from aget.html import tree
from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.model.groups import kind_of
from aget.html.model.index import containing
from aget.html.model.page import PageModel
from aget.html.tree import HEADINGS, Element

MAX_BYLINE_SIZE = 250
MAX_STATE_CHARS = 30
STATE_REACH, DATE_REACH = 6, 14
MAX_FIELD_SIZE = 40
MAX_POST_DEPTH = 8
# With more text than this beside them, posts are the comments under an article.
MAX_SIZE_BESIDE_THREAD = 1200

_AUTHOR_PARTS = ("author", "user", "poster", "creator", "nick", "member", "byline")
_AUTHOR = re.compile(
    r"author|user-?_?(?:name|link|details)|poster|creator|nick|member-?name|^\w{0,2}user$", re.IGNORECASE
)
_PROFILE = re.compile(r"/(?:(?:u|users?|members?|profile|people)[/?.]|@|~|User:)")
_DATE = re.compile(
    r"\d:\d\d|\b(?:19|20)\d\d\b|\d+ ?\w+\.? ago\b|yesterday|just now|\bvor \d|il y a|\bhace \d|назад|前$",
    re.IGNORECASE,
)
_BODY = re.compile(
    r"content|body|text\b|message|markup|markdown|prose|cooked|searchable|comment$|\bpost$", re.IGNORECASE
)
_NOT_BODY = re.compile(
    r"signature|share|menu|header|footer|meta|profile|action|controls|stats|reaction|author|user",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"(?<!has-)[sS]ignature\b")
_STATE_NAME = re.compile(r"(?<![a-z])(?:state|status|resolution)(?![a-z])", re.IGNORECASE)
_STATE_TEXT = re.compile(
    r"\W*(?:open|closed|merged|draft|solved|resolved|answered|locked|reopened)\W*", re.IGNORECASE
)


class Post(NamedTuple):
    box: Box
    byline: set[int]
    body: list[int]


def keep_thread(
    page: PageBoxes, model: PageModel, kept: list[bool], title: int, is_declared: bool, is_article: bool
) -> bool:
    """Returns whether the page is known for a thread, by its own word or by its state."""
    authors = _blocks_of(page, _author_elements(model))
    if not authors:
        return is_declared
    dated = _blocks_of(page, [*model.having("datetime"), *model.body.iter("time")])
    near = {at for author in authors for at in range(max(0, author - DATE_REACH), author + DATE_REACH)}
    written = (
        b for b in page.blocks if b.first in near and b.size <= MAX_BYLINE_SIZE and _DATE.search(b.text)
    )
    dates = sorted({*dated, *(block.first for block in written)})
    all_posts = _posts(page, authors, dates, kept)
    posts = _repeated(page, all_posts)
    state = [] if is_article else _state(page, model, title)
    if not posts or (len(posts) < 2 and not state):
        return is_declared
    whole = _around(page, [post.box for post in posts])
    sizes = page.sizes
    inside = {at for post in posts for at in range(post.box.first, post.box.last)}
    beside = sum(size for at, size in compress(enumerate(sizes), kept) if at not in inside)
    is_thread = bool(state) or is_declared or (beside <= MAX_SIZE_BESIDE_THREAD and not is_article)
    for post in all_posts if state else posts:
        is_teaser = any(
            b.tag in HEADINGS and b.link_size == b.size > 30
            for b in page.blocks[post.box.first : post.box.last]
        )
        if (is_thread and not is_teaser) or 2 * sum(sizes[at] for at in post.body if kept[at]) > sum(
            sizes[at] for at in post.body
        ):
            _keep(kept, (*post.byline, *post.body) if is_thread else post.byline)
    if is_thread:
        if state:
            _keep_set_fields(page.blocks[whole.last :], kept)
        _keep(kept, state)
        _drop_signatures(page, whole, kept)
        # A verdict or a change of state is one line, with its author and date.
        _keep(
            kept,
            (
                at
                for at in set(authors) & set(dated)
                if whole.first <= at < whole.last and sizes[at] <= MAX_BYLINE_SIZE
            ),
        )
    return is_declared or bool(state)


def _repeated(page: PageBoxes, posts: list[Post]) -> list[Post]:
    """Those of the largest group, and their like outside it, since the opening post often stands apart."""
    kinds = [kind_of(post.box.element) for post in posts]
    if len(set(kinds)) < 2:
        return posts
    groups = [next((box.group for box in page.ancestors(post.box) if box.group), 0) for post in posts]
    sizes = Counter(group for group in groups if group)
    largest = max(sizes, key=sizes.__getitem__, default=0)
    usual = Counter(kind for kind, group in zip(kinds, groups, strict=True) if group == largest).most_common(
        1
    )
    return [post for post, kind in zip(posts, kinds, strict=True) if kind == usual[0][0]]


def _drop_signatures(page: PageBoxes, thread: Box, kept: list[bool]) -> None:
    for box in page.boxes[thread.index : thread.end]:
        if _SIGNATURE.search(box.classes + box.names) and box.tag in ("div", "aside", "p"):
            kept[box.first : box.last] = [False] * (box.last - box.first)


def _keep_set_fields(blocks: list[Box], kept: list[bool]) -> None:
    """An issue's side bar names every field. Those that are set have a link after their name."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.size <= MAX_FIELD_SIZE and not block.link_size and block.tag != "pre":
            is_set = following is not None and following.link_size == following.size and kept[following.first]
            kept[block.first] = is_set and not block.text.startswith("No ")


def _keep(kept: list[bool], blocks: Iterable[int]) -> None:
    for at in blocks:
        kept[at] = True


def _author_elements(model: PageModel) -> list[Element]:
    named = model.of_class(filter(_AUTHOR.search, containing(_AUTHOR_PARTS, model.by_class)))
    named += [e for e in model.having("itemprop", "rel") if "author" in (e.get("itemprop"), e.get("rel"))]
    named += model.having("data-user-card", "data-username")
    hrefs = [link.get("href", "") for link in model.having("href")]
    if _PROFILE.search(" ".join(hrefs)):
        named += [
            link for link, href in zip(model.having("href"), hrefs, strict=True) if _PROFILE.search(href)
        ]
    return [
        element for element in named if len(element) < 8 and 0 < len(tree.line_of(element)) <= MAX_BYLINE_SIZE
    ]


def _blocks_of(page: PageBoxes, elements: list[Element]) -> list[int]:
    boxes = filter(None, map(page.box_of, elements))
    return sorted(
        {
            box.first
            for box in boxes
            if box.first < box.last and page.blocks[box.first].size <= MAX_BYLINE_SIZE
        }
    )


def _within(places: list[int], box: Box) -> list[int]:
    return places[bisect_left(places, box.first) : bisect_left(places, box.last)]


def _posts(page: PageBoxes, authors: list[int], dates: list[int], kept: list[bool]) -> list[Post]:
    """The innermost boxes that hold an author, a date and something that was said."""
    posts: dict[Box, Post] = {}
    done = 0
    for author in authors:
        for box in islice(page.ancestors(page.blocks[author]), MAX_POST_DEPTH) if author >= done else ():
            if box.first < done:
                break
            own_dates = _within(dates, box)
            if own_dates and (body := _body(page, box, {author, *own_dates[:1]}, kept)):
                before = [at for at in own_dates if at < body[0]]
                date = author if author in own_dates else before[-1] if before else own_dates[0]
                posts[box] = Post(box, {author, date}, body)
                # Replies may lie inside the post that they answer.
                done = min(box.last, max(body[-1], author, date) + 1)
                break
    return list(posts.values())


def _body(page: PageBoxes, post: Box, byline: set[int], kept: list[bool]) -> list[int]:
    """The first part that is named as the text, or else what the model has kept."""
    index = post.index + 1
    while index < post.end:
        box = page.boxes[index]
        holds_byline = any(box.first <= at < box.last for at in byline)
        if not holds_byline and _NOT_BODY.search(box.classes):
            index = box.end
            continue
        is_text = _BODY.search(box.classes + box.names) and page.size(box) > page.link_size(box)
        if is_text and not holds_byline:
            return list(range(box.first, box.last))
        index += 1
    blocks = page.blocks[post.first : post.last]
    return [
        b.first
        for b in blocks
        if b.first not in byline and (b.tag == "p" or kept[b.first]) and b.size > max(b.link_size, 40)
    ]


def _state(page: PageBoxes, model: PageModel, title: int) -> list[int]:
    named = model.of_class(filter(_STATE_NAME.search, containing(("stat", "resolution"), model.by_class)))
    marked = _blocks_of(page, [label for label in named if 0 < len(tree.line_of(label)) <= MAX_STATE_CHARS])
    near = page.blocks[max(0, title - STATE_REACH) : title + STATE_REACH]
    return [block.first for block in near if block.first in marked or _STATE_TEXT.fullmatch(block.text)]


def _around(page: PageBoxes, boxes: list[Box]) -> Box:
    """Events lie beside the posts' wrappers, also when there is only one post."""
    holders = (box for box in page.ancestors(boxes[0]) if box.last >= boxes[-1].last)
    return next(
        (box for box in holders if box.last - box.first > boxes[0].last - boxes[0].first + 1), page.boxes[0]
    )
