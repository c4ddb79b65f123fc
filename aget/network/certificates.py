"""Says why a certificate was refused. Nothing here decides whether one is accepted."""

import re
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime

from aget.errors import AgetError, Reason

MAX_NAMES_SHOWN = 3

# A certificate's fields, under the names that libcurl gives them.
Certificate = dict[str, str]

# From OpenSSL's x509_vfy.h. libcurl checks the host itself, and so leaves no code of its own for that.
_NO_FAULT_IN_CHAIN = (0, 1)
_NOT_YET_VALID, _EXPIRED, _SELF_SIGNED, _ROOT_NOT_TRUSTED, _NO_ISSUER = 9, 10, 18, (2, 19), (20, 21)

_NAMES = "X509v3 Subject Alternative Name"
_TRUST_IT = "If you trust its issuer, set SSL_CERT_FILE to a PEM file with the issuer's root certificate."
_COMPLETE_IT = (
    "The site should send its whole chain. Until then, set SSL_CERT_FILE to a PEM file"
    " with the intermediate and root certificates."
)
_UNKNOWN_ROOT = "The TLS certificate comes from an unknown root, which this computer does not trust."


def explain(fault: int, described: Sequence[Sequence[tuple[bytes, bytes]]]) -> AgetError:
    """Takes OpenSSL's code, and the chain that the server sent, with its own certificate first."""
    chain = [{name.decode("latin-1"): value.decode("latin-1") for name, value in each} for each in described]
    return AgetError(Reason.TLS_CERTIFICATE, *_cause(fault, chain or [{}]))


def _cause(fault: int, chain: list[Certificate]) -> tuple[str, str]:
    now = datetime.now(UTC)
    if (
        fault in _NO_FAULT_IN_CHAIN
        and chain[0]
        and not re.search("DNS:|IP Address:", chain[0].get(_NAMES, ""))
    ):
        return (
            "The TLS certificate names no host. A common name does not count, as in a browser.",
            "If it is yours, issue it again with the host as a subjectAltName.",
        )
    if fault in _NO_FAULT_IN_CHAIN:
        return _wrong_host(chain[0]), "Check the host name in the address."
    if fault == _SELF_SIGNED:
        return (
            "The TLS certificate is self-signed, so it is its own unknown root.",
            "If you trust it, set SSL_CERT_FILE to a PEM file that holds it.",
        )
    if fault in _ROOT_NOT_TRUSTED:
        return _UNKNOWN_ROOT, _TRUST_IT
    if fault in _NO_ISSUER:
        return _unknown_issuer(chain)
    for certificate in chain:
        which = "The TLS certificate" if certificate is chain[0] else "A certificate in the TLS chain"
        if fault == _EXPIRED and (end := _date(certificate, "Expire date") or now) < now:
            return (
                f"{which} expired on {end:%Y-%m-%d}.",
                "Check this computer's clock. If it is right, the site must renew the certificate.",
            )
        if fault == _NOT_YET_VALID and (start := _date(certificate, "Start date") or now) > now:
            return (
                f"{which} is not yet valid: it starts at {start:%Y-%m-%d %H:%M} UTC.",
                "Check this computer's clock. If it is right, try again after that time.",
            )
    return f"The TLS certificate is not valid (OpenSSL's code {fault}).", "Only the site can replace it."


def _wrong_host(certificate: Certificate) -> str:
    listed = certificate.get(_NAMES, "")
    names = re.findall(r"(?:DNS|IP Address):([\w.*:-]{1,100})(?=,|\s*$)", listed, re.ASCII)
    shown = ", ".join(names[:MAX_NAMES_SHOWN]) + (" and others" if names[MAX_NAMES_SHOWN:] else "")
    message = "The TLS certificate is for the wrong host" + (f": it names {shown}." if names else ".")
    if certificate and certificate.get("Issuer") == certificate.get("Subject"):
        message += " It is also self-signed."
    return message


def _unknown_issuer(chain: list[Certificate]) -> tuple[str, str]:
    """Servers need not send a root, so the issuer that is absent may be a root or an intermediate."""
    if re.search(r"(?i)\broot|root\b|rootca", chain[-1].get("Issuer", "")):
        return _UNKNOWN_ROOT, _TRUST_IT
    if len(chain) == 1 and "CA Issuers" in chain[0].get("Authority Information Access", ""):
        return "The server did not send the intermediate certificate of its TLS chain.", _COMPLETE_IT
    return (
        "The TLS certificate's issuer is an unknown root, or an intermediate that the server did not send.",
        "If you trust the issuer, set SSL_CERT_FILE to a PEM file with its certificate and its root's.",
    )


def _date(certificate: Certificate, name: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(ssl.cert_time_to_seconds(certificate.get(name, "")), UTC)
    except (ValueError, OverflowError, OSError):
        return None
