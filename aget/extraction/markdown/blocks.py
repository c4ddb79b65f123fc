"""Lays out blocks whose lines are already Markdown."""

from typing import Any

from bs4.element import Tag
from markdownify import MarkdownConverter

from aget.extraction import literal
from aget.extraction.patterns import lazy
from aget.extraction.tree import HEADINGS

_LINE_START = lazy(r"\n(?=.)")
_OTHER_DELIMITER = {"-": "*", "*": "-", "+": "-", ".": ")"}


class Block(Tag):
    """A node of the small tree that markdownify is handed."""

    def __init__(self, name: str, parent: "Block | None" = None, text: str | None = None) -> None:
        super().__init__(name=name)
        self.number = 0
        self.language = self.delimiter = ""
        self.texts = [text or ""]
        if parent is not None:
            self.parent = parent
            self.previous_sibling = parent.contents[-1] if parent.contents else None
            parent.contents.append(self)

    def find_parent(self, *args: Any, **kwargs: Any) -> None:
        """markdownify asks every node whether it is inside a `pre`, slowly. None of these is."""


class BlockConverter(MarkdownConverter):
    options: dict[str, Any]

    def convert_pre(self, el: Block, text: str, parent_tags: Any) -> str:
        fence = "`" * max(3, literal.longest_backticks(text) + 1)
        return f"\n\n{fence}{el.language}\n{text}\n{fence}\n\n"

    def convert_blockquote(self, el: Block, text: str, parent_tags: Any) -> str:
        lines = text.strip("\n").split("\n") if text else []
        return "\n\n" + "\n".join(f"> {line}" if line else ">" for line in lines) + "\n\n"

    def convert_li(self, el: Block, text: str, parent_tags: Any) -> str:
        assert isinstance(el.parent, Block)
        if not (text := text.strip("\n")):
            return ""
        marker = f"{el.number if el.parent.name == 'ol' else ''}{self._delimiter(el.parent)} "
        return marker + _LINE_START.sub("\n" + " " * len(marker), text) + "\n"

    def convert_ul(self, el: Block, text: str, parent_tags: Any) -> str:
        return f"\n\n{text}\n"

    convert_ol = convert_ul

    def convert_p(self, el: Block, text: str, parent_tags: Any) -> str:
        return f"\n\n{text}\n\n"

    def process_tag(self, node: Block, parent_tags: Any = None) -> str:
        if node.name == "p":  # Most blocks are, and they have nothing to walk.
            return self.convert_p(node, "\n\n".join(node.texts), parent_tags)
        if node.name in HEADINGS:
            return f"\n\n{'#' * int(node.name[1])} {node.texts[0]}\n\n"
        if node.name == "pre":
            return self.convert_pre(node, node.texts[0], parent_tags)
        if node.name == "li" and _is_tight(node):
            parts = [
                self.process_tag(child).strip("\n") for child in node.contents if isinstance(child, Block)
            ]
            return self.convert_li(node, "\n".join(parts), parent_tags)
        return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def _delimiter(self, items: Block) -> str:
        """A list that follows one of its kind would merge with it, unless its marker differs."""
        if not items.delimiter:
            usual = "." if items.name == "ol" else self.options["bullets"]
            before = items.previous_sibling
            clashes = isinstance(before, Block) and before.delimiter == usual
            items.delimiter = _OTHER_DELIMITER[usual] if clashes else usual
        return items.delimiter


def _is_tight(item: Block) -> bool:
    """One line, and perhaps a list of a kind that may follow it with no blank line."""
    match item.contents:
        case [Block(name="p")] | [Block(name="p"), Block(name="ul")]:
            return True
        case [Block(name="p"), Block(name="ol", contents=[Block(number=1, contents=[_, *_]), *_])]:
            return True
    return False
