"""Writes one paragraph, heading or cell from its text, in which control characters stand for the markup.

The parser lets none of those through, and with them string methods do nearly all the work.
"""

import re
import unicodedata
from typing import NamedTuple

from aget.extraction import literal
from aget.extraction.patterns import lazy
from aget.html.writers.markdown import escapes
from aget.html.writers.markdown.escapes import MARKUP


class Mark(NamedTuple):
    """What stands before and after emphasis, code or a link. Marks nest, and none lies in one of its kind."""

    start: str
    end: str


BOLD, ITALIC, STRUCK, CODE = (Mark(*pair) for pair in ("\x10\x11", "\x12\x13", "\x14\x15", "\x16\x17"))
# A link starts with the first of these, and ends with its address between the other two.
LINK, _URL, _URL_END = "\x18", "\x19", "\x1a"
BREAK = "\x04"
# Stand-ins for white space that must stay, and for the brackets of a link's text until it is escaped.
_SPACE, _TAB = "\x06", "\x07"
_HIDE_SPACES = str.maketrans({" ": _SPACE, "\xa0": _SPACE, "\n": _SPACE, "\t": _TAB})
_HIDE_BRACKETS = str.maketrans("[]", "\x02\x03")

_STYLES = (BOLD, ITALIC, STRUCK)
_STYLE_ENDS = "".join(style.end for style in _STYLES)
STARTS = "".join(style.start for style in _STYLES) + CODE.start + LINK
_ENDS = _STYLE_ENDS + CODE.end + _URL
_GAP = f"[ {BREAK}]"
_ADDRESS = f"{_URL}([^{_URL_END}]*){_URL_END}"
_END = f"(?:[{_STYLE_ENDS}{CODE.end}]|{_ADDRESS})"

# A mark that is empty, has a gap at an edge, or may join the next. The class in front makes the search quick.
_UNTIDY = re.compile(
    f"[{STARTS}{_ENDS}{_URL_END}](?:(?<=[{STARTS}])[ {BREAK}{_ENDS}]|(?<={_GAP}[{_ENDS}])"
    f"|(?<=[{_STYLE_ENDS}{_URL_END}]){_GAP}*[{STARTS}]|(?<={CODE.end}){CODE.start})"
)
_GAP_AFTER_START = lazy(f"([{STARTS}][{STARTS}]*)({_GAP}+)")
_GAP_BEFORE_END = lazy(f"({_GAP})({_END}+)")
_EMPTY = lazy(f"[{STARTS}]{_END}")
_GAPS = lazy(f"{_GAP}{_GAP}+")
# Where a mark ends and its like begins. The last group that matches is the gap between them.
_SEAM = lazy(
    f"{_ADDRESS}({_GAP}?){LINK}(?=[^{_URL}]*{_URL}\\1{_URL_END})|{CODE.end}(){CODE.start}|"
    + "|".join(f"{style.end}({_GAP}?){style.start}" for style in _STYLES)
)
_CODE_SPAN = lazy(f"{CODE.start}([^{CODE.end}]*){CODE.end}")
_BARE_ADDRESS = lazy(f"{LINK}(http[!-~]+|[!-?A-~]++@[!-~]+){_ADDRESS}")
_EMPHASIS = lazy("|".join(f"{style.start}[^{style.end}]*{style.end}" for style in _STYLES))
_DELIMITER_RUN = lazy(f"[{''.join(BOLD + ITALIC)}]+|[{''.join(STRUCK)}]+")
_SIGNS = (*BOLD, *ITALIC, *STRUCK)
_AS_DELIMITERS, _AS_TAGS = (
    {ord(sign): MARKUP + markup + MARKUP for sign, markup in zip(_SIGNS, written.split(), strict=True)}
    for written in ("** ** * * ~~ ~~", "<b> </b> <i> </i> <del> </del>")
)
_BALANCED = lazy(r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+")


def link(url: str) -> Mark:
    return Mark(LINK, _URL + literal.destination(url) + _URL_END)


def is_mark(piece: str) -> bool:
    return piece[0] in STARTS or piece[0] in _ENDS


def verbatim(markdown: str) -> str:
    """What is Markdown already."""
    return MARKUP + markdown + MARKUP


def with_exact_spaces(text: str) -> str:
    return text.translate(_HIDE_SPACES)


def write(text: str, line_break: str, is_block: bool = False, width: int = 0) -> str:
    line = " ".join(text.split())
    if line.isprintable() and not width:
        line = escapes.inline(line, has_emphasis=False)
        return escapes.block_starts(line) if is_block else line
    if BREAK in line or _UNTIDY.search(line):
        line = _tidied(line)
        # Unlike a newline, a `<br>` is no white space to the delimiters beside it.
        line = line if line_break == "<br>" else line.replace(BREAK, "\n")
    has_emphasis = BOLD.start in line or ITALIC.start in line or STRUCK.start in line
    parts = _with_markup(line, has_emphasis).split(MARKUP)
    text = plain = MARKUP.join(parts[::2])
    if LINK in line and ("[" in text or "]" in text):
        text = MARKUP.join(_hide_brackets(parts))
    text = escapes.inline(text.replace("\n", " \n") if width else text, has_emphasis)
    text = _wrap(text, parts[1::2], width) if width else text
    text = escapes.block_starts(text) if is_block else text
    if text != plain or "\n" in text or BREAK in text:
        text = text.replace(" \n" if width else "\n", line_break).replace(BREAK, line_break)
        parts[::2] = text.replace("\x02", r"\[").replace("\x03", r"\]").split(MARKUP)
    return "".join(parts).replace(_SPACE, " ").replace(_TAB, "\t")


def _tidied(line: str) -> str:
    """White space goes outside the marks, since no delimiter may touch it. Neighbours of a kind join."""
    while True:
        before = line
        line = _EMPTY.sub("", _GAP_AFTER_START.sub(_swapped, line))
        if "  " in line or BREAK in line:
            line = _GAPS.sub(lambda gaps: BREAK if BREAK in gaps[0] else " ", line)
        if _UNTIDY.search(line):
            line = _SEAM.sub(lambda seam: seam[seam.lastindex or 0], _GAP_BEFORE_END.sub(_swapped, line))
        if line == before:
            return line.strip(f" {BREAK}")


def _swapped(match: re.Match[str]) -> str:
    return match[2] + match[1]


def _with_markup(line: str, has_emphasis: bool) -> str:
    """The line with each mark written out, and set off from the text as `verbatim` does it."""
    if has_emphasis:
        line = _EMPHASIS.sub(_emphasis, line)
    if "`" in line:
        line = _CODE_SPAN.sub(lambda span: verbatim(literal.code(span[1])), line)
    elif CODE.start in line:
        line = line.replace(CODE.start, f"{MARKUP}`").replace(CODE.end, f"`{MARKUP}")
    if LINK in line:
        line = _BARE_ADDRESS.sub(
            lambda a: verbatim(f"<{a[1]}>") if literal.is_autolink(a[1], a[2]) else a[0], line
        )
        line = line.replace(LINK, verbatim("[")).replace(_URL, f"{MARKUP}](").replace(_URL_END, f"){MARKUP}")
    return line


def _hide_brackets(parts: list[str]) -> list[str]:
    """The texts among the parts. A bracket that has no partner would end the link that it lies in."""
    texts, is_in_link = parts[:1], False
    for markup, text in zip(parts[1::2], parts[2::2], strict=True):
        is_in_link = markup == "[" or (is_in_link and not markup.startswith("]("))
        texts.append(text.translate(_HIDE_BRACKETS) if is_in_link and not _BALANCED.fullmatch(text) else text)
    return texts


def _emphasis(match: re.Match[str]) -> str:
    """A mark and those inside it, as delimiters if CommonMark's flanking rules read them as meant."""
    line, (start, end), inside = match.string, match.span(), match[0][1:-1]
    before, after = line[start - 1 : start], line[end : end + 1]
    if before in " (" and after in " .,:)" and inside.isprintable():
        delimiter = _AS_DELIMITERS[ord(line[start])]  # The usual case.
        return delimiter + inside + delimiter
    runs = list(_DELIMITER_RUN.finditer(line, start, end))
    is_nested = sum(len(run[0]) for run in runs) > 2
    holds = before not in _SIGNS and all(_holds(run, is_nested) for run in runs)
    return match[0].translate(_AS_DELIMITERS if holds else _AS_TAGS)


def _holds(run: re.Match[str], is_nested: bool) -> bool:
    line, (start, end) = run.string, run.span()
    before, after = line[start - 1 : start] or " ", line[end : end + 1] or " "
    opens = {sign in STARTS for sign in run[0]}
    inner, outer = (after, before) if True in opens else (before, after)
    return len(opens) == 1 and _flanks(inner, outer) and not (is_nested and _flanks(outer, inner))


def _flanks(inner: str, outer: str) -> bool:
    return not inner.isspace() and (not _is_punctuation(inner) or outer.isspace() or _is_punctuation(outer))


def _is_punctuation(character: str) -> bool:
    return character < " " or unicodedata.category(character)[0] in "PS"


def _wrap(line: str, markup: list[str], width: int) -> str:
    sizes = map(len, markup)
    wrapped: list[str] = []
    used = 0
    for word in line.split(" "):
        size = len(word) + sum(next(sizes) - 1 for _ in range(word.count(MARKUP)))
        if word.startswith("\n") or not wrapped:
            wrapped.append(f" {word}" if wrapped else word)
            used = size
        elif used + 1 + size > width and not wrapped[-1].endswith("\\"):
            wrapped.append(f"\n{word}")
            used = size
        else:
            wrapped.append(f" {word}")
            used += 1 + size
    return "".join(wrapped)
