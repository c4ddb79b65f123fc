"""Finds a page's main content with a learned model, and rules for its facts. See docs/content.md."""

from aget.html import tree
from aget.html.main_content import figures, manual, panes, products, threads
from aget.html.main_content.blocks import PageBoxes
from aget.html.main_content.choice import choose, settle_headings
from aget.html.main_content.claims import Claims
from aget.html.main_content.comments import may_have_comments, set_comments_aside
from aget.html.main_content.features import Features
from aget.html.main_content.model import COMMENT, CONTENT, shipped_model
from aget.html.main_content.pruning import Pruning
from aget.html.model.page import PageModel


def find(survey: PageModel, claims: Claims) -> Pruning | None:
    """None for a page without text."""
    if found := manual.find_section(survey):
        section, frame = found
        page = PageBoxes(survey, {section, *frame})
        return Pruning(page, [block.element is section for block in page.blocks])
    page = PageBoxes(survey)
    if not page.blocks:
        return None
    model = shipped_model()
    features = Features(page, claims, model.lexicon)
    title = features.title
    kept = choose(page, model.roles[CONTENT].chances(features.named), features.title_block, claims.is_article)
    comments = []
    if claims.offer is None:
        has_posts = threads.keep_thread(page, survey, kept, title, claims.is_thread, claims.is_article)
        if not has_posts and may_have_comments(features, claims):
            comments = set_comments_aside(
                features, kept, model.roles[COMMENT].chances(features.named), claims
            )
    products.keep_facts(page, kept, title, claims, features.signs["has_price"])
    if survey.root.get(tree.RENDERED) is not None and not claims.is_article:
        figures.keep_figures(page, kept)
        panes.keep_open_item(page, kept)
    settle_headings(page, kept, features.title_block, claims.is_article)
    return Pruning(page, kept, comments)
