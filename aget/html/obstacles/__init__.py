"""Knows the pages that stand in for the one that was wanted: bot checks, login forms and "not found"."""

from aget.extraction.doubt import Doubt
from aget.html.model.page import PageModel
from aget.html.obstacles.bot_check import is_bot_check
from aget.html.obstacles.login_form import is_login_form
from aget.html.obstacles.not_found import is_not_found
from aget.html.obstacles.short_page import ShortPage


def find(model: PageModel) -> Doubt | None:
    """Call it before the clean-up, which removes scripts and fields."""
    if (page := ShortPage.of(model)) is None:
        return None
    if is_login_form(page, model):
        return Doubt.LOGIN_FORM
    if is_bot_check(page):
        return Doubt.BOT_CHECK
    return Doubt.NOT_FOUND if is_not_found(page) else None
