"""Words the proxy variables for Chrome, which by itself reads them in another way, or not at all."""

from collections.abc import Iterator

from aget.network import proxies
from aget.network.proxies import Exemption, Proxy

_SOCKET_SCHEMES = {"http": "ws", "https": "wss"}


def flags() -> list[str]:
    if proxies.are_off():
        return ["--no-proxy-server"]
    if not (used := chosen()):
        return []
    # Without the first rule, Chrome would leave out loopback unasked. Later rules win over it.
    bypass = ["<-loopback>", *(rule for each in proxies.exemptions() for rule in _rules(each))]
    bypass += [f"{sockets}://*" for scheme, sockets in _SOCKET_SCHEMES.items() if scheme not in used]
    servers = [f"{scheme}={proxy.address.replace('socks5h:', 'socks5:')}" for scheme, proxy in used.items()]
    return [f"--proxy-server={';'.join(servers)}", f"--proxy-bypass-list={';'.join(bypass)}"]


def login_option() -> dict[str, str] | None:
    """Playwright's `proxy`, for its one password, which it gives to any proxy that asks. The flags win."""
    used = list(chosen().values())
    for proxy in used:
        if proxy.is_socks and proxy.login:
            retry = "Use an HTTP proxy, or --render never."
            raise proxy.failure("has a password, which Chrome cannot give over SOCKS", retry)
    asking = [proxy for proxy in used if not proxy.is_socks]
    if len({proxy.login for proxy in asking}) > 1:
        retry = "Give both the same name and password, or use --render never."
        raise asking[0].failure(
            f"has another login than {asking[1].source}, and the browser takes one", retry
        )
    if not asking or not asking[0].login:
        return None
    name, password = (part.decode(errors="replace") for part in asking[0].login)
    return {"server": asking[0].address, "username": name, "password": password}


def chosen() -> dict[str, Proxy]:
    schemes = () if proxies.are_off() else _SOCKET_SCHEMES
    return {scheme: proxy for scheme in schemes if (proxy := proxies.for_scheme(scheme))}


def _rules(exemption: Exemption) -> Iterator[str]:
    hosts, port = exemption.hosts, "" if exemption.port is None else f":{exemption.port}"
    if isinstance(hosts, str):
        yield from (f"{below}{hosts}{dot}{port}" for below in ("", "*.") for dot in ("", "."))
    elif port:
        yield f"[{hosts.network_address}]{port}" if hosts.version == 6 else f"{hosts.network_address}{port}"
    else:
        yield str(hosts)
