"""Finds a page's main content with a learned model. See docs/main-content.md."""

from aget.extraction.main_content.blocks import PageBoxes
from aget.extraction.main_content.choice import choose
from aget.extraction.main_content.claims import Claims
from aget.extraction.main_content.features import Features
from aget.extraction.main_content.model import shipped_model
from aget.extraction.main_content.pruning import remove_unkept
from aget.extraction.tree import Element


def prune(body: Element, claims: Claims) -> None:
    """Remove the clutter from the body, in place."""
    page = PageBoxes(body)
    if page.blocks:
        model = shipped_model()
        features = Features(page, claims, model.lexicon)
        remove_unkept(page, choose(page, model.scorer.chances(features.columns), features.title_block))
