"""Reaches the endpoint by the same client, proxies and roots as aget's pages."""

import io

from aget import urls
from aget.errors import AgetError, Code, Reason
from aget.network import proxies, sandboxes
from aget.network.client import Client
from aget.network.failures import BodyTooLarge
from aget.network.transfer import HttpRequest, HttpResponse

MAX_REPLY_BYTES = 16 * 1024 * 1024


async def post(url: str, body: str, headers: dict[str, str]) -> tuple[HttpResponse, bytes]:
    client, output = Client(), io.BytesIO()
    try:
        proxy = proxies.for_url(url)
        sandboxes.check()
        request = HttpRequest(
            url=urls.http_url(url),
            method="POST",
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            body=body.encode(),
            proxy=proxy,
            output=output,
            max_bytes=MAX_REPLY_BYTES,
        )
        response = await client.send(request)
        if proxy and response.status == 407:
            raise proxy.wants_login()
    except BodyTooLarge:
        message = f"The endpoint's reply is larger than {MAX_REPLY_BYTES // 2**20} MB."
        raise AgetError(Code.BACKEND_UNAVAILABLE, message, "Check get config --url.") from None
    except AgetError as error:
        raise AgetError(Code.BACKEND_UNAVAILABLE, *_reworded(error, url)) from None
    finally:
        await client.close()
    return response, output.getvalue()


def _reworded(error: AgetError, url: str) -> tuple[str, str | None]:
    if error.kind is Reason.INCOMPLETE_BODY:
        return "The endpoint's reply was cut off, so nothing was run.", "Try again."
    if error.kind is Reason.PROXY:
        return error.message, error.retry
    return f"Cannot reach {urls.origin(url)}. {error.message}", f"{error.retry} See get config --url."
