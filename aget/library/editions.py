"""Tells from a site's links where its manual lies, and which pages are other versions or languages of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

_LANGUAGE = re.compile(
    "(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|"
    "sl|sr|sv|ta|th|tr|uk|ur|uz|vi|zh|cn)(?:[-_](?:[a-z]{2}|hans|hant))?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:v|version-)?\d{1,2}(?:\.(?:\d+|x)){0,2}(?:-[a-z]+\.?\d*)?", re.IGNORECASE)
_RELEASED = ("stable", "current", "latest")
_UNRELEASED = ("dev", "devel", "develop", "next", "nightly", "main", "master", "beta", "canary", "unstable")
_PARAMETER = re.compile(r"[?&](?:hl|lang|language|locale|version)=([^&]+)")
# An edition is named near the top, as in /docs/fr/v2/.
MAX_DEPTH = 3
MIN_REPEATS_OF_NUMBER = 3


class _EditionName(NamedTuple):
    """The piece of an address that may name an edition."""

    place: str
    """A pattern for the edition's pages, with {} for its name."""
    name: str
    page: str
    """The address without the piece."""


def is_version(word: str) -> bool:
    return word in _RELEASED + _UNRELEASED or bool(_NUMBERED.fullmatch(word))


def _is_edition(word: str) -> bool:
    return is_version(word) or bool(_LANGUAGE.fullmatch(word))


def version_in(url: str) -> str | None:
    return next(filter(is_version, urlsplit(url).path.split("/")[:-1]), None)


def asked_folder(given: str, final: str) -> str | None:
    """If /docs/ redirects to /docs/v2/start/intro, the manual is /docs/v2/, not its first chapter."""
    folder, path = urlsplit(given).path.rstrip("/") + "/", urlsplit(final).path
    if not path.startswith(folder) or path == folder:
        return None
    below = path.removeprefix(folder).split("/")[:-1]
    last = max((at for at, word in enumerate(below[:MAX_DEPTH], 1) if _is_edition(word)), default=0)
    return folder + "".join(f"{word}/" for word in below[:last])


def other_editions(start: str, folder: str, links: Iterable[str]) -> list[str]:
    """Patterns for `--exclude`. A name proves nothing, so an edition must also repeat the kept pages."""
    start = _address(start)
    addresses = {start, *(each for each in map(_address, links) if each.startswith(folder))}
    places: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for address in addresses:
        for mark in _marks(address, folder):
            places[mark.place][mark.name].add(_page(mark.page))
    own = {mark.place: mark.name for mark in _marks(start, folder)}
    plain = set(map(_page, addresses))
    patterns = []
    for place, editions in places.items():
        front = _page(place.partition("{}")[0])
        inner = {name: pages - {front} for name, pages in editions.items()}
        kept = own.get(place)
        if kept is None and not any(_repeats(name, pages, plain) for name, pages in inner.items()):
            kept = max(editions, key=_preference)  # Every edition has a name.
            kept = kept if is_version(kept) or kept.lower().startswith("en") else None
        known, is_top = plain | inner.get(kept or "", set()), place == folder + "{}/*"
        patterns += [
            place.replace("{}", name)
            for name, pages in inner.items()
            if name != kept and (_repeats(name, pages, known) if pages else is_top and _is_plain(name, kept))
        ]
    return sorted(patterns)


def _repeats(name: str, pages: set[str], known: set[str]) -> bool:
    """Numbered chapters may each have an /intro, so a bare number needs more."""
    repeated = len(pages & known)
    return 2 * repeated >= len(pages) and repeated >= (MIN_REPEATS_OF_NUMBER if name.isdigit() else 1)


def _is_plain(name: str, kept: str | None) -> bool:
    """Whether a lone link to its front page shows an edition. One to /dev/ or /2/ may lead to a chapter."""
    is_numbered = name.startswith("v") or name.endswith(".x")
    return not is_version(name) or is_numbered or kept in _RELEASED


def _address(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.path}?{parts.query}" if parts.query else parts.path


def _page(address: str) -> str:
    return re.sub(r"/?(?:index\.html?)?\??$", "", address)


def _marks(address: str, folder: str) -> Iterator[_EditionName]:
    path = address.partition("?")[0]
    *words, file = path.removeprefix(folder).split("/")
    for at, word in enumerate([*words, file][:MAX_DEPTH]):
        if _is_edition(word) and (at < len(words) or not word.isdigit()):
            before = folder + "".join(f"{each}/" for each in words[:at])
            yield _EditionName(before + "{}/*", word, before + address[len(before) + len(word) + 1 :])
    if len(pieces := file.split(".")) > 2 and _LANGUAGE.fullmatch(pieces[-2]):
        yield _EditionName(f"*.{{}}.{pieces[-1]}", pieces[-2], path.replace(f".{pieces[-2]}.", "."))
    if found := _PARAMETER.search(address):
        yield _EditionName(f"*{found[0][1:].partition('=')[0]}={{}}", found[1], path)


def _preference(name: str) -> tuple[bool, int, list[int], int]:
    """English, then a release by its name, then the highest number."""
    rank = len(_RELEASED) - _RELEASED.index(name) if name in _RELEASED else -("-" in name)
    return name.lower().startswith("en"), rank, [int(each) for each in re.findall(r"\d+", name)], -len(name)
