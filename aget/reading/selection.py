"""The part of a page that `--outline`, `--section`, `--query` and `--max-tokens` ask for."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from aget.envelope import Json, present
from aget.errors import usage_error
from aget.extraction import tokens
from aget.extraction.document import OmittedPart
from aget.extraction.truncate import truncate
from aget.jobs.query import Reading
from aget.reading import omitted, outline
from aget.reading.outline import Section
from aget.reading.pagination import GAP, paginate
from aget.steps import NextStep

if TYPE_CHECKING:
    from aget.documents.data.base import Data

MAX_HEADING_CHARS = 120
MAX_SECTIONS_LISTED = 50


class FullPage(NamedTuple):
    """A page's full content."""

    run_id: str
    url: str
    text: str
    content_format: str
    anchors: Mapping[str, int]
    sensitive: bool
    omitted: Sequence[OmittedPart] = ()
    content_type: str | None = "text/html"


class View(NamedTuple):
    text: str
    described: Json
    # How to get what is left out.
    step: NextStep | None


def read(page: FullPage, options: Reading) -> View:
    options.check_format(page.content_format)
    if options.query and options.offset:
        message = "--query combines with --offset only for JSON and CSV."
        raise usage_error(message, "Use the arguments that the earlier reply gave.")
    max_tokens = options.max_tokens
    full = _with_omitted(page, options)
    sections = (
        outline.sections(full, len(page.text)) if options.outline or options.section or options.query else []
    )
    chosen = _chosen(page, sections, options)
    budget = {"max_tokens": options.max_tokens}
    same = {"outline": options.outline, "section": [section.id for section in chosen], **budget}
    shown, unshown = chosen, 0
    next_options: Json | None
    if page.content_format == "json":
        text = truncate(page.text, max_tokens and tokens.reach(page.text, 0, max_tokens), "json")
        next_options = {} if text != page.text else None
    elif options.query:
        from aget.reading.excerpt import excerpt
        from aget.reading.search.retrieval import rank_page

        within = [(section.start, section.tree_end) for section in chosen] or [(0, len(full))]
        ranked = rank_page(full, page.anchors, options.query, len(page.text), options.semantic)
        text, shown, place, unshown = excerpt(full, sections, options.query, ranked, within, max_tokens)
        next_options = None
        if place:
            skipped = place.offset - place.section.start if max_tokens else 0
            next_options = {"section": [place.section.id], **budget, "offset": skipped or None}
    else:
        selected = _outline(full, sections, chosen) if options.outline else _text_of(full, chosen)
        _check_offset(options, selected)
        text, offset = paginate(selected, options.offset, max_tokens)
        target = _target(page, chosen, options)
        if target and (_is_fragment(options.section[0]) or (offset and target >= offset)):
            text, offset = _from_target(selected, chosen[0], target, max_tokens)
        next_options = None if offset is None else same | {"offset": offset}
    is_cut = next_options is not None and options.max_tokens is not None
    if next_options is None and options.outline and sections:
        next_options = {"section": [(chosen or sections)[0].id], **budget}
    elif next_options is None and (chosen or options.query) and text.strip() != page.text.strip():
        next_options = {"outline": True, **budget}
    return _describe(page, text, shown, next_options, is_cut, bool(options.query and not text), unshown)


def read_data(page: FullPage, data: "Data", options: Reading) -> View | None:
    """None for data that is read by the sections of its Markdown."""
    from aget.reading.data_selection import select

    found = select(data, options, _read(page, "To see its shape", {"outline": True}))
    if found is None:
        return None
    text, is_cut, budget = found.text, found.is_cut, {"max_tokens": options.max_tokens}
    next_options: Json = {"section": [found.next_section]} if found.next_section else {"outline": True}
    if found.next_match:
        next_options = {"query": options.query, "section": list(options.section), "offset": found.next_match}
    if not options.query:
        _check_offset(options, text)
        text, offset = paginate(text, options.offset, options.max_tokens)
        if is_cut := offset is not None:
            next_options = {"outline": options.outline, "section": list(options.section), "offset": offset}
    is_miss = bool(options.query and not text)
    return _describe(page, text, [], next_options | budget, is_cut and bool(options.max_tokens), is_miss)


def _check_offset(options: Reading, selected: str) -> None:
    if options.offset > len(selected):
        message = f"--offset lies past the end, which is at {len(selected)}."
        raise usage_error(message, "Use the arguments that the earlier reply gave.")


def _with_omitted(page: FullPage, options: Reading) -> str:
    if any(omitted.PREFIX in name.lower() for name in options.section):
        return omitted.appended(page.text, page.omitted)
    return omitted.searched(page.text, page.omitted, options.query) if options.query else page.text


def _describe(
    page: FullPage,
    text: str,
    shown: list[Section],
    next_options: Json | None,
    is_cut: bool,
    is_miss: bool,
    unshown: int = 0,
) -> View:
    """`unshown` counts the exact matches of a query that are left out."""
    total, size = tokens.count(page.text), tokens.count(text)
    # An omitted part, or the outline of a short page, can be longer than the content.
    share = f"{size} of {total}" if size <= total else size
    amount = "Nothing matches the query" if is_miss else f"Shown: about {share} tokens"
    if unshown:
        amount += f". {unshown} more exact {'match does' if unshown == 1 else 'matches do'} not fit"
    step = None if next_options is None else _read(page, f"{amount}. Read on", next_options)
    described = {
        "total_tokens": total,
        "shown_tokens": size,
        "omitted_tokens": 0 if text.strip() == page.text.strip() else max(0, total - size),
        "cut": is_cut,
        **present(omitted_matches=unshown or None),
        "sections": [section.id for section in shown[:MAX_SECTIONS_LISTED]],
        "next_command": step and step.argv(),
    }
    return View(text, described, step)


def _read(page: FullPage, purpose: str, options: Json) -> NextStep:
    return NextStep(purpose, "read", [page.run_id], options | {"allow_private_content": page.sensitive})


def _chosen(page: FullPage, sections: list[Section], options: Reading) -> list[Section]:
    """In page order, without those that lie inside another."""
    found = {section.number for name in options.section for section in _named(page, sections, name.strip())}
    inner = {
        n for n in found if any(above.number in found for above in outline.ancestors(sections[n], sections))
    }
    return [sections[number] for number in sorted(found - inner)]


def _anchor(page: FullPage, name: str) -> tuple[str, int | None]:
    """What a name stands for, and its place if that is an id of the page."""
    wanted = page.url.partition("#")[2] or name if name == "fragment" else name.removeprefix("#")
    return wanted, page.anchors.get(wanted, page.anchors.get(unquote(wanted)))


def _target(page: FullPage, chosen: list[Section], options: Reading) -> int:
    """How far into its section lies the one anchor that was asked for, such as a function of a module."""
    if len(options.section) != 1 or options.offset or options.outline:
        return 0
    wanted, anchor = _anchor(page, options.section[0].strip())
    section = chosen[0]
    if anchor is None or wanted == section.id or not section.start <= anchor < section.end:
        return 0
    is_under_heading = section.level and not page.text[section.blocks[0].end : anchor].strip()
    return 0 if is_under_heading else anchor - section.start


def _is_fragment(name: str) -> bool:
    return name.strip() == "fragment" or name.strip().startswith("#")


def _from_target(text: str, section: Section, target: int, max_tokens: int | None) -> tuple[str, int | None]:
    heading = text[: section.blocks[0].end - section.start]
    has_room = max_tokens is None or tokens.count(heading) <= max_tokens // 4
    above = f"{heading}\n\n{GAP}\n\n" if section.level and has_room else ""
    part, offset = paginate(text, target, max_tokens and max(1, max_tokens - tokens.count(above)))
    return above + part, offset


def _named(page: FullPage, sections: list[Section], name: str) -> list[Section]:
    if name.lower() == omitted.PREFIX and page.omitted:
        return [section for section in sections if section.omitted_number]
    wanted, anchor = _anchor(page, name)
    slug = outline.slug(unquote(wanted))
    by_id = [section for section in sections if wanted.lower() in (section.id, str(section.number + 1))]
    by_anchor = [
        section for section in sections if anchor is not None and section.start <= anchor < section.end
    ]
    by_heading = [section for section in sections if slug and outline.slug(section.heading) == slug]
    if found := (by_anchor or by_id if name == "fragment" else by_id or by_anchor) or by_heading:
        return found[:1]
    if "," in name:
        return [section for part in name.split(",") for section in _named(page, sections, part.strip())]
    raise usage_error(
        f"The page has no section {wanted[:100]!r}.", _read(page, "To list them", {"outline": True})
    )


def _text_of(text: str, chosen: list[Section]) -> str:
    return "\n\n".join(text[section.start : section.tree_end].rstrip() for section in chosen) or text


def _outline(text: str, sections: list[Section], chosen: list[Section]) -> str:
    sizes = accumulate(tokens.count(text[section.start : section.end]) for section in sections)
    before = {section.end: size for section, size in zip(sections, sizes, strict=True)}
    lines = []
    for section in sections:
        if not chosen or any(top.start <= section.start < top.tree_end for top in chosen):
            indent = "  " * len(outline.ancestors(section, sections))
            size = before[section.tree_end] - before.get(section.start, 0)
            lines.append(f"{indent}- {section.id}: {section.heading[:MAX_HEADING_CHARS]} ({size} tokens)")
    return "\n".join(lines)
