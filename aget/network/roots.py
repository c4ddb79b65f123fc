"""The root certificates that are trusted: the system's, and those that the user adds."""

import os
import ssl
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from aget.errors import AgetError, Reason

# Where Debian, Fedora, SUSE and Alpine keep theirs. A Python from elsewhere need not know the place.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
SYSTEM_FOLDER = "/etc/ssl/certs"

_VERIFIERS = {"darwin": "truststore._macos", "win32": "truststore._windows"}


def load(add: Callable[[str | None, str | None], object]) -> None:
    """Calls a TLS context's `load_verify_locations` with each file and each folder."""
    import certifi

    bundles = () if sys.platform in _VERIFIERS else SYSTEM_BUNDLES
    add(next((path for path in bundles if os.access(path, os.R_OK)), certifi.where()), None)
    for folder in [SYSTEM_FOLDER, *os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)]:
        if folder and Path(folder).is_dir():
            add(None, folder)
    if named := os.environ.get("SSL_CERT_FILE"):
        try:
            add(named, None)
        except Exception:  # Each TLS library has its own.
            cause = "holds no certificate in PEM form" if os.access(named, os.R_OK) else "cannot be read"
            message = f"SSL_CERT_FILE names {named}, which {cause}."
            raise AgetError(Reason.TLS_CERTIFICATE, message, "Name a PEM file, or unset it.") from None


def system_trusts(chain: list[bytes], host: str) -> bool:
    """macOS and Windows keep their roots in no file, so they are asked about each chain, given in DER."""
    if not chain or sys.platform not in _VERIFIERS:
        return False
    # truststore's public class wraps only the standard library's sockets, which Twisted does not use.
    verify = import_module(_VERIFIERS[sys.platform])._verify_peercerts_impl
    try:
        verify(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), chain, server_hostname=host)
    except OSError:
        return False
    return True


def context() -> ssl.SSLContext:
    """For a client that uses the standard library's TLS."""
    import truststore

    made = (truststore.SSLContext if sys.platform in _VERIFIERS else ssl.SSLContext)(ssl.PROTOCOL_TLS_CLIENT)
    load(made.load_verify_locations)
    return made
