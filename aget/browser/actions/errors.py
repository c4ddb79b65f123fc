"""The failures that only an action can have."""

from enum import StrEnum
from typing import cast

from aget.errors import AgetError, Code


class ActionCode(StrEnum):
    ACTION_TIMEOUT = "action_timeout"
    SELECTOR_NOT_FOUND = "selector_not_found"
    SELECTOR_AMBIGUOUS = "selector_ambiguous"
    REQUIRES_CONFIRMATION = "requires_confirmation"
    UNSAFE_ACTION = "unsafe_action"
    NAVIGATION_BLOCKED = "navigation_blocked"
    ACTION_NOT_SUPPORTED = "action_not_supported"


def action_error(code: ActionCode, message: str, retry: str) -> AgetError:
    return AgetError(cast(Code, code), message, retry)


def too_slow(message: str) -> AgetError:
    return action_error(ActionCode.ACTION_TIMEOUT, message, "Check the page, or raise timeout_ms.")


def needs_user(message: str) -> AgetError:
    return action_error(ActionCode.REQUIRES_CONFIRMATION, message, "Do this step yourself, in a browser.")


def not_supported(message: str, retry: str = "Check the selector.") -> AgetError:
    return action_error(ActionCode.ACTION_NOT_SUPPORTED, message, retry)


def leaves_origin() -> AgetError:
    message = "The page would have gone to another origin."
    return action_error(ActionCode.NAVIGATION_BLOCKED, message, "Run a separate plan on that origin.")
