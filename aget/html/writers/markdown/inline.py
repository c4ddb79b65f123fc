"""Writes one paragraph, heading or cell from runs of text and the marks that are open over each."""

import re
import unicodedata
from typing import NamedTuple

from aget.extraction import literal
from aget.html.writers.markdown import escapes
from aget.html.writers.markdown.escapes import MARKUP

_BRACKETS = re.compile(r"[\[\]]")
_BALANCED = re.compile(r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+")
# Stand-ins for the brackets of a link's text, until its line has been escaped.
_HIDE_BRACKETS = {ord("["): "\x02", ord("]"): "\x03"}
# Unlike a newline, a `<br>` is no white space to the delimiters beside it.
_BREAK_TAG = "\x04"
_HTML_TAGS = {"**": "b", "*": "i", "~~": "del"}


class Mark(NamedTuple):
    """Emphasis by its delimiter, or a link to `url`."""

    delimiter: str
    url: str = ""


# The kinds of run. Plain numbers: this is the writer's inner loop, and a class's members are slow to reach.
TEXT, CODE, WRITTEN, OPEN, CLOSE = range(5)


Marks = tuple[Mark, ...]


class Line:
    def __init__(self) -> None:
        self.kinds: list[int] = []
        self._values: list[list[str]] = []
        self._marks: Marks = ()
        self._gap = ""
        self._in_code = False
        self._opened: list[int] = []
        # Each finished mark, with the positions of its two ends, inner marks first.
        self._spans: list[tuple[Mark, int, int]] = []

    @property
    def ends_in_break(self) -> bool:
        return self._gap == "\n"

    def add_text(self, text: str, marks: Marks, kind: int = TEXT) -> None:
        """White space goes outside the marks, since no delimiter may touch it."""
        if not self._gap and text[0].isspace():
            self._gap = " "
        if not text.isspace():  # Most text between tags is.
            words = " ".join(text.split())
            if self.kinds or marks:
                self.add(words, marks, kind)
            else:  # Most lines begin so, and many have nothing else.
                self.kinds, self._values, self._gap, self._in_code = [kind], [[words]], "", kind == CODE
            if text[-1].isspace():
                self._gap = " "

    def add_space(self) -> None:
        self._gap = self._gap or " "

    def add_break(self) -> None:
        self._gap = "\n"

    def add(self, value: str, marks: Marks, kind: int) -> None:
        opening = 0 if marks == self._marks else len(marks) - self._close_others(marks)
        if self._gap and self.kinds:
            if not opening and kind == TEXT:
                value = self._gap + value
            else:
                within_code = (
                    self._in_code and kind == CODE == self.kinds[-1] and self._gap == " " and not opening
                )
                self._append(CODE if within_code else TEXT, self._gap)
        self._gap = ""
        while opening:
            self._opened.append(len(self.kinds))
            self._append(OPEN, "")
            opening -= 1
        self._marks, self._in_code = marks, kind == CODE
        self._append(kind, value)

    def end_code(self) -> None:
        """Code that follows after a space is another span. Without the space, two spans cannot touch."""
        self._in_code = False

    def write(self, line_break: str, is_block: bool = False, width: int = 0) -> str:
        if self.kinds == [TEXT] and not width and "\n" not in (line := "".join(self._values[0])):
            line = escapes.inline(line, has_emphasis=False)
            return escapes.block_starts(line) if is_block else line
        if self._marks:
            self._close(0)
        kinds, values = self.kinds, list(map("".join, self._values))
        for position, kind in enumerate(kinds):
            if kind == CODE:
                values[position] = literal.code(values[position])
        if line_break == "<br>":
            values = [value.replace("\n", _BREAK_TAG) for value in values]
        has_emphasis = bool(self._spans) and self._write_marks(kinds, values)
        markup = []
        for position, kind in enumerate(kinds):
            if kind != TEXT:
                markup.append(values[position])
                values[position] = MARKUP
        line = "".join(values)
        line = escapes.inline(line.replace("\n", " \n") if width else line, has_emphasis)
        line = _wrap(line, markup, width) if width else line
        line = escapes.block_starts(line) if is_block else line
        line = line.replace(" \n" if width else "\n", line_break)
        line = line.replace("\x02", r"\[").replace("\x03", r"\]").replace(_BREAK_TAG, line_break)
        if not markup:
            return line
        parts = [""] * (2 * len(markup) + 1)
        parts[::2], parts[1::2] = line.split(MARKUP), markup
        return "".join(parts)

    def _append(self, kind: int, value: str) -> None:
        if kind <= CODE and self.kinds and self.kinds[-1] == kind:
            self._values[-1].append(value)
        else:
            self.kinds.append(kind)
            self._values.append([value])

    def _close_others(self, marks: Marks) -> int:
        """Returns how many of the marks are open already."""
        if not self._marks:
            return 0
        shared = min(len(marks), len(self._marks))
        while marks[:shared] != self._marks[:shared]:
            shared -= 1
        self._close(shared)
        return shared

    def _close(self, keep: int) -> None:
        for mark in reversed(self._marks[keep:]):
            self._spans.append((mark, self._opened.pop(), len(self.kinds)))
            self._append(CLOSE, "")
        self._marks = self._marks[:keep]

    def _write_marks(self, kinds: list[int], values: list[str]) -> bool:
        """Fill in the ends of each mark, and tell whether any is a `*`."""
        emphasis = []
        for mark, start, end in self._spans:
            if mark.url:
                _write_link(mark.url, kinds, values, start, end)
            else:
                values[start] = values[end] = mark.delimiter
                emphasis.append((mark, start, end))
        if not emphasis:
            return False
        groups: list[list[tuple[Mark, int, int]]] = []
        for span in sorted(emphasis, key=lambda span: span[1]):
            if not groups or span[1] > groups[-1][0][2]:
                groups.append([])
            groups[-1].append(span)
        for group in groups:
            if not _delimiters_hold(group, kinds, values):
                for mark, start, end in group:
                    values[start], values[end] = (
                        f"<{slash}{_HTML_TAGS[mark.delimiter]}>" for slash in ("", "/")
                    )
        return True


def _write_link(url: str, kinds: list[int], values: list[str], start: int, end: int) -> None:
    if end == start + 2 and kinds[start + 1] == TEXT and literal.is_autolink(values[start + 1], url):
        kinds[start + 1], values[start], values[end] = WRITTEN, "<", ">"
        return
    values[start], values[end] = "[", f"]({literal.destination(url)})"
    for position in range(start + 1, end):
        text = values[position]
        if kinds[position] == TEXT and _BRACKETS.search(text) and not _BALANCED.fullmatch(text):
            values[position] = text.translate(_HIDE_BRACKETS)


def _delimiters_hold(group: list[tuple[Mark, int, int]], kinds: list[int], values: list[str]) -> bool:
    """Whether CommonMark's flanking rules read a mark, and those inside it, as they are meant."""
    first = group[0][1]
    if first and kinds[first - 1] == CLOSE and values[first - 1][-1] in "*~":
        return False
    if len(group) == 1 and _stands_apart(first, group[0][2], kinds, values):
        return True
    ends = {position: mark.delimiter[0] for mark, start, end in group for position in (start, end)}

    def neighbour(position: int, step: int) -> str:
        at = position + step
        while 0 <= at < len(values) and (not values[at] or ends.get(at) == ends[position]):
            if values[at] and kinds[at] != kinds[position]:
                return ""  # One mark ends where the next begins.
            at += step
        return values[at][0 if step > 0 else -1] if 0 <= at < len(values) else " "

    for position in ends:
        outward = -1 if kinds[position] == OPEN else 1
        inner, outer = neighbour(position, -outward), neighbour(position, outward)
        if not outer or not _flanks(inner, outer) or (len(group) > 1 and _flanks(outer, inner)):
            return False
    return True


def _stands_apart(start: int, end: int, kinds: list[int], values: list[str]) -> bool:
    """The usual case: a mark that begins after a space and ends before one, or before a stop."""
    before = values[start - 1][-1:] if start else " "
    after = values[end + 1][:1] if end + 1 < len(values) else " "
    return before == " " and after in (" ", ".", ",") and kinds[start + 1] != OPEN and kinds[end - 1] != CLOSE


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
