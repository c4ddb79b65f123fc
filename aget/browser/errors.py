"""Turns Playwright's errors into aget's. Their own messages quote URLs, which can hold secrets."""

import re

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import chrome
from aget.errors import AgetError, Code, timed_out


def explain(error: Error) -> AgetError:
    if isinstance(error, PlaywrightTimeout):
        return timed_out()
    if error.message.startswith("BrowserType.launch"):
        lacks_sandbox = "sandbox" in error.message.rpartition("<launched>")[2].lower()
        return chrome.unavailable(
            "Chrome cannot start its sandbox here." if lacks_sandbox else "Chrome did not start."
        )
    if network := re.search(r"net::(ERR_\w+)", error.message):
        message = f"The browser could not load the page ({network[1]})."
        return AgetError(Code.EXTRACTION_FAILED, message, "Check the address and your connection.")
    cause = "crashed" if "crash" in error.message.lower() else "failed"
    return AgetError(Code.EXTRACTION_FAILED, f"The browser {cause} on this page.", "Try --render never.")
