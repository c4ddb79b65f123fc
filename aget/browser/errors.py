"""Turns Playwright's errors into aget's. Their own messages quote URLs, which can hold secrets."""

import re

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import chrome
from aget.errors import AgetError, Reason, timed_out
from aget.network import sandboxes

_NETWORK_REASONS = {
    "ERR_NAME_": Reason.DNS,
    "ERR_CONNECTION_REFUSED": Reason.CONNECTION_REFUSED,
    "ERR_CONNECTION_": Reason.CONNECTION_FAILED,
    "ERR_CERT_": Reason.TLS_CERTIFICATE,
    "ERR_SSL_": Reason.TLS_HANDSHAKE,
    "ERR_PROXY_": Reason.PROXY,
    "ERR_TUNNEL_": Reason.PROXY,
    "ERR_SOCKS_": Reason.PROXY,
}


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
        reasons = (reason for start, reason in _NETWORK_REASONS.items() if network[1].startswith(start))
        reason = next(reasons, Reason.BROWSER_FAILED)
        suspect = "the proxy variables" if reason is Reason.PROXY else "your connection"
        return AgetError(reason, message, sandboxes.advice() or f"Check the address and {suspect}.")
    cause = "crashed" if "crash" in error.message.lower() else "failed"
    return AgetError(Reason.BROWSER_FAILED, f"The browser {cause} on this page.", "Try --render never.")
