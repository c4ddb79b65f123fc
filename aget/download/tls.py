"""Decides whether a server's certificate is accepted."""

# mypy: allow-untyped-calls

import functools
import ipaddress
from typing import Any

from cryptography import x509
from OpenSSL import SSL, crypto
from scrapy.utils.ssl import _set_keylog_callback
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.internet.ssl import CertificateOptions
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from aget.download.certificates import WrongHost
from aget.network import roots

_Codes = SSL.X509VerificationCodes
_ROOT_IS_UNKNOWN = (
    _Codes.ERR_DEPTH_ZERO_SELF_SIGNED_CERT,
    _Codes.ERR_SELF_SIGNED_CERT_IN_CHAIN,
    _Codes.ERR_UNABLE_TO_GET_ISSUER_CERT,
    _Codes.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    _Codes.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
)


@implementer(IPolicyForHTTPS)
class Policy:
    """The roots are read once, for the first connection that needs them."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options

    def creatorForNetloc(self, hostname: bytes | str, port: int) -> "_Client":
        name = hostname if isinstance(hostname, str) else hostname.decode()
        return _Client(self._context, name.strip("[]").removesuffix(".").lower())

    @functools.cached_property
    def _context(self) -> SSL.Context:
        context: SSL.Context = CertificateOptions(**self._options).getContext()
        roots.load(context.load_verify_locations)
        _set_keylog_callback(context)
        return context


@implementer(IOpenSSLClientConnectionCreator)
class _Client:
    def __init__(self, context: SSL.Context, host: str) -> None:
        self._context, self._host = context, host

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        connection.set_app_data(tlsProtocol)
        if not _address(self._host):
            connection.set_tlsext_host_name(self._host.encode())
        connection.set_verify(SSL.VERIFY_PEER, self._verify)
        return connection

    def _verify(self, connection: SSL.Connection, link: crypto.X509, fault: int, depth: int, ok: int) -> bool:
        """OpenSSL calls this for each fault, and for each certificate down to the server's own."""
        if depth == 0 and not _names(link, self._host):
            connection.get_app_data().failVerification(Failure(WrongHost()))
            return False
        if not ok and fault in _ROOT_IS_UNKNOWN:
            sent = connection.get_peer_cert_chain() or []
            chain = [crypto.dump_certificate(crypto.FILETYPE_ASN1, each) for each in sent]
            return roots.system_trusts(chain, self._host)
        return bool(ok)


def _names(leaf: crypto.X509, host: str) -> bool:
    """By curl's rules. Twisted's refuse an international label under a wildcard."""
    try:
        certificate = leaf.to_cryptography()
        listed = [
            name
            for extension in certificate.extensions
            if isinstance(extension.value, x509.SubjectAlternativeName)
            for name in extension.value
            if isinstance(name, x509.DNSName | x509.IPAddress)
        ]
        common = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[-1:]
    except Exception:  # The certificate is the server's to write, and may be past parsing.
        return False
    address = _address(host)
    if address and listed:
        return x509.IPAddress(address) in listed
    # Certificates that people make for themselves often have only a common name.
    names = {str(name.value).lower().removesuffix(".") for name in listed or common}
    parent = host.partition(".")[2]
    return host in names or (not address and "." in parent and f"*.{parent}" in names)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
