"""The reasons to think that a document is not all of the page that was wanted."""

from enum import StrEnum

EMPTY_WARNING = "The content is empty."


class Doubt(StrEnum):
    """A page in doubt is never cached or mirrored, and its manifest row names the doubt."""

    BOT_CHECK = "bot_check"
    LOGIN_FORM = "login_form"
    NOT_FOUND = "not_found"
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    NOT_RENDERED = "not_rendered"
