"""The failures that only an action can have."""

from aget.errors import AgetError, Code


def too_slow(message: str) -> AgetError:
    return AgetError(Code.ACTION_TIMEOUT, message, "Check the page, or raise timeout_ms.")


def needs_user(message: str) -> AgetError:
    return AgetError(Code.REQUIRES_CONFIRMATION, message, "Do this step yourself, in a browser.")


def needs_submit(message: str) -> AgetError:
    return AgetError(Code.REQUIRES_CONFIRMATION, message, "To consent, add --allow-submit.")


def not_supported(message: str, retry: str = "Check the target.") -> AgetError:
    return AgetError(Code.ACTION_NOT_SUPPORTED, message, retry)


def leaves_origin() -> AgetError:
    message = "The page would have gone to another origin."
    return AgetError(Code.NAVIGATION_BLOCKED, message, "Open that origin separately.")
