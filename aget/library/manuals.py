"""Guesses from a package's links where its manual is, and where the pages of one version are."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from aget import urls

_DOCS_LABEL = re.compile(r"\b(docs?|documentation|manual)\b", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"change|release|news|histor|issue|source|contribut", re.IGNORECASE)
_README_LINK = re.compile(
    r"\[(?:the |full |official |read the )*(?:docs|documentation|manual)\]\((https?://[^\s()]+)\)",
    re.IGNORECASE,
)
_READ_THE_DOCS_SITE = re.compile(r"https?://[\w-]+\.readthedocs\.(?:io|org)")
# Code hosts, registries and the like. A project's own site on github.io is not among them.
_NO_MANUAL = re.compile(
    r"(www\.)?(github|gitlab|bitbucket|codeberg|sourceforge|launchpad|pypi|npmjs|crates|anaconda|shields)\.|"
    r"(git|hg|foss|img)\."
)
_READ_THE_DOCS = (".readthedocs.io", ".readthedocs.org", ".rtfd.io", ".rtfd.org")
_MOVING_VERSION = re.compile(r"(.*?/)(?:latest|stable|dev|main|master|current)/")


class ManualAddress(NamedTuple):
    url: str
    is_of_version: bool
    """Otherwise the pages are the latest, whichever version is installed."""


def candidates(
    links: Iterable[tuple[str, str]], readme: str, name: str, version: str
) -> tuple[ManualAddress, ...]:
    """Each link is a label and a URL. The pages of this version come first, and may well not exist."""
    sites = [(label, url) for label, url in links if _may_be_manual(url) and not _OTHER_LABEL.search(label)]
    named = [url for label, url in sites if _DOCS_LABEL.search(label)]
    homes = [url for label, url in sites if label.lower().startswith("home")]
    found = [_folder_of(url) for url in named or [*_in_readme(readme, name, homes), *homes]]
    release = version.partition("+")[0]
    # Each guess costs a request, so only the likeliest site gets any.
    exact = _of_version(found[0], release) if found and release else []
    addresses = [ManualAddress(url, True) for url in exact]
    return tuple(
        dict.fromkeys([*addresses, *(ManualAddress(url, False) for url in found if url not in exact)])
    )


def _may_be_manual(url: str) -> bool:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return False
    return urls.is_http(url) and url == urls.without_credentials(url) and not _NO_MANUAL.match(host or "git.")


def _in_readme(readme: str, name: str, homes: list[str]) -> list[str]:
    """A README links to other projects' manuals too, so the address must show whose it is."""
    owners = [name.lower().removeprefix("@").partition("/")[0], *(urlsplit(url).netloc for url in homes)]
    found = [*_README_LINK.findall(readme), *_READ_THE_DOCS_SITE.findall(readme)]
    return [url for url in found if _may_be_manual(url) and any(each in url.lower() for each in owners)][:1]


def _folder_of(url: str) -> str:
    parts = urlsplit(url)
    path = re.sub(r"/index\.html?$", "/", parts.path) or "/"
    if moving := _MOVING_VERSION.match(f"{path}/"):
        path = moving[0]
    return f"{parts.scheme}://{parts.netloc}{path}"


def _of_version(url: str, version: str) -> list[str]:
    parts = urlsplit(url)
    series = ".".join(version.split(".")[:2])
    names = dict.fromkeys([version, f"v{version}", f"{series}.x", series])
    if "." in version and not names.keys().isdisjoint(parts.path.split("/")):
        return [url]
    if moving := _MOVING_VERSION.match(parts.path):
        folder = moving[1]
    elif (parts.path == "/" and not parts.netloc.endswith(".github.io")) or parts.netloc.endswith(
        _READ_THE_DOCS
    ):
        folder = "/en/"  # Read the Docs serves many projects under their own domains.
    elif parts.path.endswith(("/doc/", "/docs/")):
        folder = parts.path
    else:
        return []
    return [f"{parts.scheme}://{parts.netloc}{folder}{name}/" for name in names]
