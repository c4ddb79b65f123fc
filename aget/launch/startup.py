"""Imports Scrapy without Twisted's TLS, which would add a tenth to a get. libcurl has its own."""

import importlib
import sys
from types import SimpleNamespace
from typing import Any

# Twisted goes without TLS if it finds no pyOpenSSL. Scrapy wants this module only to log a version.
_LEFT_OUT: dict[str, Any] = {"OpenSSL": None, "scrapy.utils.ssl": SimpleNamespace(get_openssl_version=str)}


def import_scrapy() -> None:
    """Only for a process that runs none of a user's Scrapy components."""
    absent = {name: stand_in for name, stand_in in _LEFT_OUT.items() if name not in sys.modules}
    sys.modules.update(absent)
    try:
        importlib.import_module("scrapy.crawler")
    finally:
        for name in absent:
            del sys.modules[name]
