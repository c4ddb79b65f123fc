"""Turns Playwright's errors into aget's. Their own messages quote URLs, which can hold secrets."""

import contextlib
import re
from collections.abc import Iterator

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import chrome
from aget.errors import AgetError, Code, Reason, timed_out
from aget.network import sandboxes

_NETWORK_REASONS = {
    "ERR_NAME_": Reason.DNS,
    "ERR_CONNECTION_REFUSED": Reason.CONNECTION_REFUSED,
    "ERR_CONNECTION_": Reason.CONNECTION_FAILED,
    "ERR_INTERNET_DISCONNECTED": Reason.CONNECTION_FAILED,
    "ERR_ADDRESS_UNREACHABLE": Reason.CONNECTION_FAILED,
    "ERR_CERT_": Reason.TLS_CERTIFICATE,
    "ERR_SSL_": Reason.TLS_HANDSHAKE,
    "ERR_PROXY_": Reason.PROXY,
    "ERR_TUNNEL_": Reason.PROXY,
    "ERR_SOCKS_": Reason.PROXY,
}


def is_download(error: Error) -> bool:
    return "Download is starting" in error.message


def explain(error: Error) -> AgetError:
    if isinstance(error, PlaywrightTimeout):
        return timed_out()
    if error.message.startswith("BrowserType.launch"):
        if "Socket path too long" in error.message:
            message = "Chrome cannot start, since the temporary folder's path is too long."
            return AgetError(Code.BACKEND_UNAVAILABLE, message, "Set TMPDIR to a shorter one.")
        lacks_sandbox = "sandbox" in error.message.rpartition("<launched>")[2].lower()
        return chrome.unavailable(
            "Chrome cannot start its sandbox here." if lacks_sandbox else "Chrome did not start."
        )
    if network := re.search(r"net::(ERR_\w+)(?: at (\S+))?", error.message):
        if "LOCAL_NETWORK_ACCESS" in network[1] or "PRIVATE_NETWORK_ACCESS" in network[1]:
            return AgetError(
                Reason.LOCAL_ADDRESS,
                "The page led to a local address.",
                "If you trust it, fetch that address directly.",
            )
        message = f"The browser could not load the page ({network[1]})."
        reasons = (reason for start, reason in _NETWORK_REASONS.items() if network[1].startswith(start))
        reason = next(reasons, Reason.BROWSER_FAILED)
        return AgetError(reason, message, _next_step(reason, network[2] or ""))
    cause = "crashed" if "crash" in error.message.lower() else "failed"
    return AgetError(Reason.BROWSER_FAILED, f"The browser {cause} on this page.", "Try --render never.")


@contextlib.contextmanager
def explained(when_late: str) -> Iterator[None]:
    """For work in a tab that stays open. `when_late` is the advice after a timeout."""
    try:
        yield
    except (TimeoutError, PlaywrightTimeout):
        raise AgetError(Code.TIMEOUT, "The time for the run was used up.", when_late) from None
    except Error as error:
        failure = explain(error)
        if failure.kind is Reason.BROWSER_FAILED:
            failure.retry = "Check the address, and that the page stays open."
        raise failure from None


def is_stale(error: Error) -> bool:
    """Whether the page replaced the element or the document, so that looking again may help."""
    signs = ("not attached", "context was destroyed", "Cannot find context")
    return not isinstance(error, PlaywrightTimeout) and any(sign in error.message for sign in signs)


def _next_step(reason: Reason, url: str) -> str:
    if reason is Reason.PROXY:
        return "Check the proxy variables. If the proxy is a sandbox's, ask the user to allow the host."
    is_cut_off = reason in (Reason.DNS, Reason.CONNECTION_REFUSED, Reason.CONNECTION_FAILED)
    return (is_cut_off and sandboxes.advice(url)) or "Check the address and your connection."
