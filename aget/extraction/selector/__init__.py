"""Finds a page's main content with a learned model. See docs/main-content.md."""

from aget.extraction.selector.blocks import Page
from aget.extraction.selector.choice import choose
from aget.extraction.selector.claims import Claims
from aget.extraction.selector.features import Features
from aget.extraction.selector.model import shipped_model
from aget.extraction.selector.pruning import remove_unkept
from aget.extraction.tree import Element


def prune(body: Element, claims: Claims) -> None:
    """Remove the clutter from the body, in place."""
    page = Page(body)
    if page.blocks:
        model = shipped_model()
        features = Features(page, claims, model.lexicon)
        remove_unkept(page, choose(page, model.scorer.chances(features.columns), features.title_block))
