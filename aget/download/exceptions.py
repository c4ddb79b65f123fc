"""Turns Scrapy's and Twisted's exceptions into errors that a user can act on."""

from scrapy import exceptions
from twisted.internet.error import ConnectError
from twisted.web.client import RequestTransmissionFailed

from aget.errors import AgetError, Reason, timed_out
from aget.limits import MAX_REDIRECTS, body_too_large
from aget.network import sandboxes
from aget.network.proxies import Proxy

_NO_CONNECTION = (exceptions.CannotResolveHostError, exceptions.DownloadConnectionRefusedError, ConnectError)
FAULTS_ON_THE_WAY = (*_NO_CONNECTION, exceptions.DownloadFailedError, RequestTransmissionFailed)

_NETWORK_HINT = "Check the address and your connection, then try again."


def explain(error: BaseException) -> AgetError:
    """The libraries' own messages are left out: they quote URLs, which can hold secrets."""
    if isinstance(error, AgetError):
        return error
    if isinstance(error, exceptions.DownloadTimeoutError | TimeoutError):
        return timed_out()
    if isinstance(error, exceptions.DownloadCancelledError):
        return body_too_large()
    # Twisted wraps the reason that a connection ended for, and Scrapy wraps some of those again.
    for failure in getattr(error.__cause__, "reasons", None) or getattr(error, "reasons", ()):
        if isinstance(failure.value, AgetError):
            return failure.value
    return AgetError(*_cause(error))


def explain_on_the_way(error: BaseException, url: str, proxy: Proxy | None) -> AgetError:
    """As `explain`, but blames a sandbox or the proxy for what is not the site's fault."""
    if sandboxes.is_denial(error):
        return sandboxes.denial()
    told = explain(error)
    if isinstance(error, _NO_CONNECTION):
        advice = sandboxes.advice(url) or told.retry
        return proxy.unreachable() if proxy else AgetError(told.kind, told.message, advice)
    if proxy and proxy.forwards(url) and told.kind is Reason.TLS_CERTIFICATE:
        return proxy.untrusted(told)
    if proxy and proxy.forwards(url) and told.kind in (Reason.TLS_HANDSHAKE, Reason.CONNECTION_FAILED):
        return proxy.failure("gave no valid answer")
    return told


def _cause(error: BaseException) -> tuple[Reason, str, str]:
    name, detail = type(error).__name__, str(error)
    if isinstance(error, exceptions.CannotResolveHostError):
        return Reason.DNS, "The host name was not found.", _NETWORK_HINT
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Reason.CONNECTION_REFUSED, "The connection was refused.", "Check the host and the port."
    if isinstance(error, ConnectError):
        return Reason.CONNECTION_FAILED, "The host cannot be reached.", _NETWORK_HINT
    if isinstance(error, exceptions.ResponseDataLossError):
        return Reason.INCOMPLETE_BODY, "The body was cut off before its end.", "Try again."
    if isinstance(error, exceptions.IgnoreRequest) and "max redirections" in detail:
        return (
            Reason.TOO_MANY_REDIRECTS,
            f"The page redirected more than {MAX_REDIRECTS} times.",
            "It may be a loop, or need a login.",
        )
    if name == "TunnelError":
        return (
            Reason.PROXY,
            "The proxy refused to open a tunnel.",
            "Check the proxy that your middleware names, and its credentials.",
        )
    if "certificate verify failed" in detail:
        return (
            Reason.TLS_CERTIFICATE,
            "The TLS certificate is not valid for this host.",
            "To trust a private CA, set SSL_CERT_FILE.",
        )
    if "OpenSSL" in detail:
        return Reason.TLS_HANDSHAKE, "The TLS handshake failed.", "Check that this port speaks HTTPS."
    if isinstance(error, exceptions.DownloadFailedError):
        return Reason.CONNECTION_FAILED, "The connection ended without a valid HTTP response.", _NETWORK_HINT
    return Reason.CONNECTION_FAILED, f"The request failed ({name}).", _NETWORK_HINT
