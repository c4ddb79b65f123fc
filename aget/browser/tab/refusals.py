"""The failures that only an action can have, and the check of an element before it is touched."""

import copy
from dataclasses import dataclass

from playwright.async_api import ElementHandle

from aget import urls
from aget.browser import scripts
from aget.browser.tab.searches import is_search
from aget.errors import AgetError, Code


def too_slow(message: str) -> AgetError:
    return AgetError(Code.ACTION_TIMEOUT, message, "Check the page, or raise timeout_ms.")


def needs_user(message: str) -> AgetError:
    return AgetError(Code.REQUIRES_CONFIRMATION, message, "Do this step yourself, in a browser.")


def needs_upload(message: str) -> AgetError:
    return AgetError(Code.REQUIRES_CONFIRMATION, message, "Use upload, with a file that the user allowed.")


def no_download(message: str) -> AgetError:
    retry = "aget downloads only in its own browser. A plan also needs --allow-download."
    return AgetError(Code.REQUIRES_CONFIRMATION, message, retry)


def needs_submit(message: str) -> AgetError:
    return AgetError(Code.REQUIRES_CONFIRMATION, message, "To consent, add --allow-submit.")


def not_supported(message: str, retry: str = "Check the target.") -> AgetError:
    return AgetError(Code.ACTION_NOT_SUPPORTED, message, retry)


def leaves_origin(url: str = "") -> AgetError:
    message = "The page would have gone to another origin."
    return AgetError(Code.NAVIGATION_BLOCKED, message, how_to_admit(url))


def how_to_admit(url: str) -> str:
    if not urls.is_http(url):
        return "Open that origin separately."
    return f"To consent, add --allow-origin {urls.origin(url)} when the page is opened."


# By the names that refusal.js gives.
_REFUSALS = {
    "secret": AgetError(
        Code.UNSAFE_ACTION,
        "Only a secret may be typed in a password or one-time-code field, or sent with its form.",
        "Use type --secret, which needs --secrets FILE, or log in with aget session login start.",
    ),
    "submits": needs_submit("The action would submit a form."),
    "newline": AgetError(
        Code.REQUIRES_CONFIRMATION,
        "A line break in a one-line field can submit its form.",
        "Leave it out, and submit the form as a step of its own.",
    ),
    "file": needs_upload("The element is a file input."),
    "download": no_download("The link is a download."),
    "popup": needs_user("It would open another window."),
    "leaves": leaves_origin(),
    "frame": not_supported(
        "The action would land in a frame.", "Name a target in it, or open the frame's own address."
    ),
    "not_field": not_supported("The element takes no text."),
    "not_select": not_supported("The element is not a <select>.", "Use click for a scripted menu."),
    "no_form": not_supported("The element belongs to no form."),
}


@dataclass
class SubmitConsent:
    """Which forms may be sent, and whether one was."""

    any_form: bool
    searches: bool
    logins: bool = False
    """Whether forms with a password may be used, as they may with --secrets."""
    downloads: bool = False
    was_used: bool = False
    opens_tabs: bool = False
    """Whether a link or a form may lead into a new tab."""


async def check_element(
    element: ElementHandle,
    action: str,
    text: str = "",
    key: str = "",
    consent: SubmitConsent | None = None,
    types_secret: bool = False,
) -> None:
    """Raises if the action must not be done to this element."""
    given = {"action": action, "hasNewline": "\n" in text or "\r" in text, "key": key}
    given |= {"typesSecret": types_secret, "mayLogIn": bool(consent and consent.logins)}
    given["opensTabs"] = bool(consent and consent.opens_tabs)
    name = await element.evaluate(scripts.read("refusal"), given)
    if name == "download" and consent and consent.downloads:
        return
    if isinstance(name, dict):
        if consent and (consent.any_form or (consent.searches and is_search(name))):
            consent.was_used = True
            return
        name = "submits"
    if name:
        # A copy, since raising an error adds to its traceback.
        raise copy.copy(_REFUSALS[name])
