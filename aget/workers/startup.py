"""Imports libraries without the parts that aget never uses, since every command would pay for those."""

import importlib
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

_UNUSED_OF_SCRAPY = (
    "charset_normalizer parsel webbrowser scrapy.http.request.form scrapy.http.request.rpc scrapy.selector "
    "scrapy.spiders.crawl scrapy.spiders.feed scrapy.spiders.sitemap scrapy.utils.curl scrapy.utils.display "
    "scrapy.utils.ssl scrapy.utils.versions"
).split()


def import_click() -> None:
    """aget has no option of Click's UUID type."""
    _import_with("click", {"uuid": SimpleNamespace(UUID=object)})


def import_scrapy() -> None:
    """Only for a process that runs none of a user's Scrapy components."""
    from http.client import responses

    # Twisted goes without TLS if it finds no pyOpenSSL. Of its web server, Scrapy wants the status names.
    left_out = {"OpenSSL": None, "twisted.web.http": SimpleNamespace(RESPONSES=responses)}
    _import_with("scrapy.crawler", left_out | {name: _Deferred(name) for name in _UNUSED_OF_SCRAPY})


def _import_with(module: str, stand_ins: dict[str, Any]) -> None:
    """Later imports get the real modules."""
    absent = {name: stand_in for name, stand_in in stand_ins.items() if name not in sys.modules}
    sys.modules.update(absent)
    try:
        importlib.import_module(module)
    finally:
        for name in absent:
            del sys.modules[name]


class _Deferred(ModuleType):
    """Imports the real module on first use. What is taken from it before then can only be called."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            return lambda *args, **more: getattr(self, name)(*args, **more)
        return getattr(importlib.import_module(self.__name__), name)
