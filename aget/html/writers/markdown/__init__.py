"""The Markdown writer: `walker` reads the tree, `inline` writes lines, and `blocks` lays them out."""

from aget.html.links import Resolver
from aget.html.tree import Element
from aget.html.writers.markdown.blocks import lay_out
from aget.html.writers.markdown.walker import ANCHOR, BlockWalker
from aget.jobs.backend import BackendOptions


def write_markdown(
    roots: list[Element], resolve: Resolver, options: BackendOptions
) -> tuple[str, dict[str, int]]:
    """The Markdown, and the offset of the line at which each id of the page lies."""
    walker = BlockWalker(resolve, options)
    for root in roots:
        walker.read(root)
    marked = lay_out(walker.document, options.ul_item_mark)
    parts = marked.split(ANCHOR)
    markdown, anchors, position = "".join(parts), dict[str, int](), 0
    for part, names in zip(parts, walker.anchors, strict=False):
        position += len(part)
        for name in names:
            anchors.setdefault(name, markdown.rfind("\n", 0, position) + 1)
    return markdown, anchors
