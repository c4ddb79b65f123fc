"""The Markdown writer: `walker` reads the tree, `inline` writes lines, and markdownify lays out blocks."""

from aget.extraction.backend import BackendOptions
from aget.extraction.links import Resolver
from aget.extraction.markdown.blocks import BlockConverter
from aget.extraction.markdown.walker import BlockWalker
from aget.extraction.tree import Element


def write_markdown(roots: list[Element], resolve: Resolver, options: BackendOptions) -> str:
    walker = BlockWalker(resolve, options)
    for root in roots:
        walker.read(root)
    return str(BlockConverter(bullets=options.ul_item_mark).convert_soup(walker.document)).strip("\n")
