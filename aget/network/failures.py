"""Turns libcurl's error codes into errors that a user can act on. Its own messages can quote secrets."""

import errno

import pycurl

from aget import urls
from aget.errors import AgetError, Reason, timed_out
from aget.network import sandboxes
from aget.network.proxies import Proxy
from aget.network.transfer import HttpRequest, HttpResponse, Transfer

# From curl.h. pycurl has no names for these.
_WEIRD_REPLY, _HTTP2_STREAM, _SOCKS_FAILED, _HEADER_TOO_LARGE = 8, 92, 97, 100
_SOCKS_NOT_ALLOWED, _SOCKS_WANTS_LOGIN, _SOCKS_BAD_VERSION = 23, (12, 33), 2

_NO_CONNECTION = (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT)
_CHECK_NETWORK = "Check the address and your connection, then try again."


class BodyTooLarge(Exception):
    pass


class BrokenHttp2(Exception):
    """Many a server that breaks HTTP/2's rules speaks HTTP/1.1 well enough."""


def is_malformed_head(transfer: Transfer, code: int) -> bool:
    """Only a GET can be asked for twice without harm."""
    is_malformed = code in (_WEIRD_REPLY, _HEADER_TOO_LARGE, pycurl.E_BAD_CONTENT_ENCODING)
    is_http1 = transfer.response.protocol.startswith("HTTP/1")
    return is_malformed and is_http1 and not transfer.has_head and transfer.request.method == "GET"


def explain(transfer: Transfer, code: int) -> Exception:
    request, curl = transfer.request, transfer.curl
    if transfer.refusal:
        return transfer.refusal
    if code == pycurl.E_OPERATION_TIMEDOUT and curl.getinfo(pycurl.TOTAL_TIME) > request.timeout - 1 > -1:
        return timed_out()
    if code == pycurl.E_FILESIZE_EXCEEDED:
        return BodyTooLarge()
    is_http2 = curl.getinfo(pycurl.INFO_HTTP_VERSION) == pycurl.CURL_HTTP_VERSION_2
    if (code in (pycurl.E_HTTP2, _HTTP2_STREAM) or (is_http2 and not transfer.has_head)) and (
        request.method == "GET"
    ):
        return BrokenHttp2()
    if transfer.has_head:
        return cut_off()
    if code == pycurl.E_URL_MALFORMAT:
        return AgetError(Reason.BAD_URL, "The URL is malformed.", "Check its host and port.")
    if code == pycurl.E_SSL_CACERT_BADFILE:
        message = "The root certificates cannot be read."
        return AgetError(Reason.TLS_CERTIFICATE, message, "Check the file in SSL_CERT_FILE, or unset it.")
    if code in (*_NO_CONNECTION, pycurl.E_OPERATION_TIMEDOUT) and not curl.getinfo(pycurl.HTTP_CONNECTCODE):
        return _no_connection(request, code, curl.getinfo(pycurl.OS_ERRNO))
    if request.proxy and (failure := _proxy_failure(transfer, request.proxy, code)):
        return failure
    if code == pycurl.E_SSL_CONNECT_ERROR:
        message = "The TLS handshake failed."
        return AgetError(Reason.TLS_HANDSHAKE, message, "Check that this port speaks HTTPS.")
    return no_valid_response()


def check_proxy_block(request: HttpRequest, response: HttpResponse) -> None:
    mark = (response.header(b"x-proxy-error") or b"").decode("latin-1")
    if request.proxy and sandboxes.is_proxy_block(response.status, mark):
        raise request.proxy.forbids(urls.host(request.url))


def cut_off() -> AgetError:
    return AgetError(Reason.INCOMPLETE_BODY, "The body was cut off before its end.", "Try again.")


def no_valid_response() -> AgetError:
    message = "The connection ended without a valid HTTP response."
    return AgetError(Reason.CONNECTION_FAILED, message, _CHECK_NETWORK)


def _no_connection(request: HttpRequest, code: int, os_error: int) -> AgetError:
    if os_error in (errno.EPERM, errno.EACCES):
        return sandboxes.denial()
    if request.proxy:
        return request.proxy.unreachable()
    advice = sandboxes.advice(request.url)
    if code == pycurl.E_COULDNT_RESOLVE_HOST:
        return AgetError(Reason.DNS, "The host name was not found.", advice or _CHECK_NETWORK)
    if os_error == errno.ECONNREFUSED:
        message = "The connection was refused."
        return AgetError(Reason.CONNECTION_REFUSED, message, advice or "Check the host and the port.")
    return AgetError(Reason.CONNECTION_FAILED, "The host cannot be reached.", advice or _CHECK_NETWORK)


def _proxy_failure(transfer: Transfer, proxy: Proxy, code: int) -> AgetError | None:
    """None if the proxy has done its part."""
    host = urls.host(transfer.request.url)
    if proxy.is_socks:
        cause = transfer.curl.getinfo(pycurl.PROXY_ERROR) if code == _SOCKS_FAILED else None
        if cause in _SOCKS_WANTS_LOGIN:
            return proxy.wants_login()
        if cause == _SOCKS_NOT_ALLOWED:
            return proxy.forbids(host)
        if cause == _SOCKS_BAD_VERSION:
            return proxy.failure("does not speak SOCKS5")
        retry = "Check the address, then try again."
        return None if cause is None else proxy.failure(f"did not connect to {host}", retry)
    if status := transfer.curl.getinfo(pycurl.HTTP_CONNECTCODE):
        return None if 200 <= status < 300 else proxy.refusal(host, status)
    if transfer.is_connected and not proxy.forwards(transfer.request.url):
        return None
    return proxy.failure("hung up, or gave no valid answer")
