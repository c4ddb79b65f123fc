"""Sets Chrome's own Local Network Access checks, which see the address of a connection before it is used.

They keep a public page's frames, subresources, workers and WebSockets from local addresses. They do not stop
the tab itself from going there, unless an insecure page sends it, so `guard` sees to that.
A document that Chrome was handed, and did not fetch, counts as public unless it is a file.
"""

import contextlib
import socket
from collections.abc import Iterator
from typing import Any

from aget import urls
from aget.browser import chrome, proxy

# From this version on, the checks cover WebSockets too.
FIRST_COMPLETE_VERSION = 147
# Chrome heeds only the last such list, so Playwright's own is repeated. A test compares the two.
_FEATURES = "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,LocalNetworkAccessForNavigations"
_ENABLE = "--enable-features="


def launch_options(is_open: bool = False, **given: Any) -> dict[str, Any]:
    """With `is_open`, any page may reach any address."""
    options = chrome.launch_options(**given)
    own_features = [arg.removeprefix(_ENABLE) for arg in options["args"] if arg.startswith(_ENABLE)]
    args = [*options["args"], _ENABLE + ",".join([*own_features, _FEATURES])]
    # Chrome would take each page from a proxy in the local network for a local one.
    if public := ["0.0.0.0/0", "[::]/0"] if is_open else sorted(set(_proxy_endpoints())):
        args.append("--ip-address-space-overrides=" + ",".join(f"{place}=public" for place in public))
    return options | {"args": args}


def is_secure(url: str) -> bool:
    """Only such a page can be permitted to reach the local network."""
    return not url.startswith("http:") or urls.is_loopback(url)


def is_checked_by(version: str) -> bool:
    major = version.partition(".")[0]
    return major.isdigit() and int(major) >= FIRST_COMPLETE_VERSION


def _proxy_endpoints() -> Iterator[str]:
    for each in set(proxy.chosen().values()):
        with contextlib.suppress(OSError, UnicodeError):
            for family, *_, place in socket.getaddrinfo(each.host.strip("[]"), None):
                yield f"[{place[0]}]:{each.port}" if family == socket.AF_INET6 else f"{place[0]}:{each.port}"
