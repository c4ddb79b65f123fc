"""Says why a certificate was refused. Nothing here decides whether one is accepted."""

import contextlib
import re

from cryptography import x509
from OpenSSL import SSL, crypto

from aget.errors import AgetError, Reason

MAX_NAMES_SHOWN = 3

_Codes = SSL.X509VerificationCodes
_TRUST_IT = "If you trust its issuer, set SSL_CERT_FILE to a PEM file with the issuer's root certificate."
_COMPLETE_IT = (
    "The site should send its whole chain. Until then, set SSL_CERT_FILE to a PEM file"
    " with the intermediate and root certificates."
)
_UNKNOWN_ROOT = "The TLS certificate comes from an unknown root, which this computer does not trust."


class WrongHost(Exception):
    pass


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, WrongHost) or "certificate verify failed" in str(error)


def explain(error: BaseException, connection: SSL.Connection) -> AgetError:
    cause = None
    # The certificate is the server's to write, and may be past parsing.
    with contextlib.suppress(Exception):
        chain = connection.get_peer_cert_chain(as_cryptography=True) or []
        cause = _wrong_host(chain) if isinstance(error, WrongHost) else _broken_chain(chain, connection)
    cause = cause or ("The TLS certificate is not valid.", "Only the site can replace it.")
    return AgetError(Reason.TLS_CERTIFICATE, *cause)


def _wrong_host(chain: list[x509.Certificate]) -> tuple[str, str]:
    names = [
        str(name.value)
        for certificate in chain[:1]
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
        if re.fullmatch(r"[\w.*:-]{1,100}", str(name.value), re.ASCII)
    ]
    shown = ", ".join(names[:MAX_NAMES_SHOWN]) + (" and others" if names[MAX_NAMES_SHOWN:] else "")
    message = "The TLS certificate is for the wrong host" + (f": it names {shown}." if names else ".")
    if chain and chain[0].issuer == chain[0].subject:
        message += " It is also self-signed."
    return message, "Check the host name in the address."


def _broken_chain(chain: list[x509.Certificate], connection: SSL.Connection) -> tuple[str, str] | None:
    """The handshake keeps no cause, so the chain is checked again against the same roots."""
    roots = connection.get_context().get_cert_store()
    assert roots is not None
    leaf, *others = map(crypto.X509.from_cryptography, chain)
    try:
        crypto.X509StoreContext(roots, leaf, others).verify_certificate()
    except crypto.X509StoreContextError as error:
        code, depth, words = error.errors
        return _cause(code, depth, words, error.certificate.to_cryptography())
    return None


def _cause(code: int, depth: int, words: str, certificate: x509.Certificate) -> tuple[str, str]:
    which = "A certificate in the TLS chain" if depth else "The TLS certificate"
    match code:
        case _Codes.ERR_CERT_HAS_EXPIRED:
            return (
                f"{which} expired on {certificate.not_valid_after_utc:%Y-%m-%d}.",
                "Check this computer's clock. If it is right, the site must renew the certificate.",
            )
        case _Codes.ERR_CERT_NOT_YET_VALID:
            return (
                f"{which} is not yet valid: it starts at {certificate.not_valid_before_utc:%F %R} UTC.",
                "Check this computer's clock. If it is right, try again after that time.",
            )
        case _Codes.ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
            return (
                "The TLS certificate is self-signed, so it is its own unknown root.",
                "If you trust it, set SSL_CERT_FILE to a PEM file that holds it.",
            )
        case _Codes.ERR_SELF_SIGNED_CERT_IN_CHAIN | _Codes.ERR_UNABLE_TO_GET_ISSUER_CERT:
            return _UNKNOWN_ROOT, _TRUST_IT
        case _Codes.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
            return _unknown_issuer(certificate, depth)
    return f"{which} is not valid: {words}.", "Only the site can replace it."


def _unknown_issuer(certificate: x509.Certificate, depth: int) -> tuple[str, str]:
    """Servers need not send a root, so the issuer that is absent may be a root or an intermediate."""
    if re.search(r"(?i)\broot|root\b|rootca", certificate.issuer.rfc4514_string()):
        return _UNKNOWN_ROOT, _TRUST_IT
    offers_issuer = any(
        access.access_method == x509.OID_CA_ISSUERS
        for extension in certificate.extensions
        if isinstance(extension.value, x509.AuthorityInformationAccess)
        for access in extension.value
    )
    if offers_issuer and depth == 0:
        return "The server did not send the intermediate certificate of its TLS chain.", _COMPLETE_IT
    return (
        "The TLS certificate's issuer is an unknown root, or an intermediate that the server did not send.",
        "If you trust the issuer, set SSL_CERT_FILE to a PEM file with its certificate and its root's.",
    )
