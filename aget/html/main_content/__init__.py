"""Finds a page's main content with a learned model, and rules for its facts. See docs/content.md."""

from aget.html.main_content import products, threads
from aget.html.main_content.blocks import PageBoxes
from aget.html.main_content.choice import choose, settle_headings
from aget.html.main_content.claims import Claims
from aget.html.main_content.features import Features
from aget.html.main_content.model import shipped_model
from aget.html.main_content.pruning import Pruning
from aget.html.model.page import PageModel


def find(survey: PageModel, claims: Claims) -> Pruning | None:
    """None for a page without text."""
    page = PageBoxes(survey)
    if not page.blocks:
        return None
    model = shipped_model()
    features = Features(page, claims, model.lexicon)
    return Pruning(page, decide(features, model.chances(features, claims), survey, claims))


def decide(features: Features, chances: list[float], survey: PageModel, claims: Claims) -> list[bool]:
    """For each block, whether it stays."""
    page, title = features.page, features.title
    kept = choose(page, chances, features.title_block, claims.is_article)
    if claims.offer is None:
        threads.keep_thread(page, survey, kept, title, claims.is_thread, claims.is_article)
    products.keep_facts(page, kept, title, claims.offer, claims.is_article)
    settle_headings(page, kept, features.title_block, claims.is_article)
    return kept
