"""The reasons to think that a document is not all of the page that was wanted."""

from enum import Enum, StrEnum
from typing import NamedTuple

EMPTY_WARNING = "The content is empty."


class Doubt(StrEnum):
    """A page in doubt is never cached or mirrored, and its manifest row names the doubt."""

    BOT_CHECK = "bot_check"
    LOGIN_FORM = "login_form"
    NOT_FOUND = "not_found"
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    NOT_RENDERED = "not_rendered"


class Gap(Enum):
    """Why a browser may show more of a page. The value ends the sentence "The page ..."."""

    SHELL = "seems to be built by scripts"
    REDIRECT = "seems to redirect by script"
    ROUTE = "is named by a #/ route, which only its scripts follow"
    FRAMES = "has content in frames"
    STATE = "seems to have text that only its scripts show"
    COMPONENTS = "has custom elements that only its scripts fill"
    TABLE = "has an empty table that its scripts may fill"
    HOLDER = "has an empty part that its scripts may fill"
    MENU = "has an empty menu that its scripts may fill"
    SHORT = "has little text, and scripts that may add more"

    @property
    def is_whole_page(self) -> bool:
        """Whether the markup has nothing to give in place of what a browser shows."""
        return self in (Gap.SHELL, Gap.REDIRECT, Gap.ROUTE)

    @property
    def is_likely(self) -> bool:
        """The others are worth a look, but most pages that have them turn out whole."""
        return self not in (Gap.TABLE, Gap.HOLDER, Gap.MENU, Gap.SHORT)


class Suspicion(NamedTuple):
    gap: Gap
    template: int | None = None
    """The same for pages with the same scripts and empty parts. None if each page must be rendered."""
    traits: frozenset[str] = frozenset()
    """What else its scripts may work on, in which pages of one template differ."""
