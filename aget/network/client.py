"""aget's HTTP client, for pages and for `get`. It follows no redirect and keeps no cookie."""

import contextlib
from dataclasses import replace

import pycurl

from aget.errors import AgetError
from aget.network import failures
from aget.network.transfer import HttpRequest, HttpResponse, Transfer

MAX_IDLE_CONNECTIONS = 100


class Client:
    """Connections and DNS answers last as long as this object, and an answer at most a minute."""

    def __init__(self) -> None:
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, MAX_IDLE_CONNECTIONS)

    async def send(self, request: HttpRequest) -> HttpResponse:
        """Raises AgetError. `failures.BodyTooLarge` is for the caller to word."""
        try:
            return await self._send(request, pycurl.CURL_HTTP_VERSION_2TLS)
        except failures.BrokenHttp2:
            request.output.seek(0)
            request.output.truncate()
            return await self._send(request, pycurl.CURL_HTTP_VERSION_1_1)

    async def close(self) -> None:
        await self._multi.aclose()

    async def _send(self, request: HttpRequest, version: int) -> HttpResponse:
        transfer = Transfer(request)
        transfer.set_request()
        transfer.set(HTTP_VERSION=version)
        try:
            await self._multi.perform(transfer.curl)
        except pycurl.error as error:
            code = int(error.args[0])
            if failures.is_malformed_head(transfer, code):
                from aget.network import lenient

                return await lenient.send(request)
            if code == pycurl.E_PEER_FAILED_VERIFICATION:
                raise await self._refused_certificate(transfer) from None
            if not transfer.has_ended_whole(code):
                raise failures.explain(transfer, code) from None
        transfer.response.seconds_to_first_byte = transfer.curl.getinfo(pycurl.STARTTRANSFER_TIME)
        transfer.curl.close()
        failures.check_proxy_block(request, transfer.response)
        return transfer.response

    async def _refused_certificate(self, transfer: Transfer) -> AgetError:
        """libcurl keeps no chain that it refused, so a second handshake, which sends nothing, fetches it."""
        from aget.network import certificates

        request, proxy = transfer.request, transfer.request.proxy
        fault = transfer.curl.getinfo(pycurl.SSL_VERIFYRESULT)
        if proxy and proxy.scheme == "https" and transfer.curl.getinfo(pycurl.HTTP_CONNECTCODE) == 0:
            fault = transfer.curl.getinfo(pycurl.PROXY_SSL_VERIFYRESULT)
            request = replace(request, url=proxy.address, proxy=None, check_address=None)
        else:
            proxy = None
        handshake = Transfer(replace(request, verifies_certificates=False))
        handshake.set(CONNECT_ONLY=True, OPT_CERTINFO=True, SSL_SESSIONID_CACHE=False)
        with contextlib.suppress(pycurl.error):
            await self._multi.perform(handshake.curl)
        refusal = certificates.explain(fault, handshake.curl.getinfo_raw(pycurl.INFO_CERTINFO))
        handshake.curl.close()
        return proxy.untrusted(refusal) if proxy else refusal
