"""The root certificates that are trusted: the system's, and those that the user adds."""

import os
import sys
from pathlib import Path
from typing import Any

import pycurl

from aget.errors import AgetError, Reason

# Where Debian, Fedora, SUSE and Alpine keep theirs. A Python from elsewhere need not know the place.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def for_curl() -> dict[str, Any]:
    """libcurl's options, by name. It reads a lone file once, and any other roots for each connection."""
    has_keychain = sys.platform in ("darwin", "win32")
    bundle = next((path for path in SYSTEM_BUNDLES if not has_keychain and os.access(path, os.R_OK)), None)
    if bundle is None:
        import certifi

        bundle = certifi.where()
    options: dict[str, Any] = {
        "CAINFO": os.fsencode(bundle),
        "CAPATH": os.fsencode(os.environ.get("SSL_CERT_DIR", "")) or None,
        "SSL_OPTIONS": pycurl.SSLOPT_NATIVE_CA if has_keychain else 0,
    }
    if (named := os.environ.get("SSL_CERT_FILE")) and named != bundle:
        options["CAINFO_BLOB"] = Path(bundle).read_bytes() + b"\n" + _users_roots(named)
    return options


def _users_roots(named: str) -> bytes:
    try:
        if b"CERTIFICATE-----" in (pem := Path(named).read_bytes()):
            return pem
        cause = "holds no certificate in PEM form"
    except OSError:
        cause = "cannot be read"
    message = f"SSL_CERT_FILE names {named}, which {cause}."
    raise AgetError(Reason.TLS_CERTIFICATE, message, "Name a PEM file, or unset it.")
