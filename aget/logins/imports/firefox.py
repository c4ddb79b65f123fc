"""Reads one container of a Firefox profile, whether or not the browser is open."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import cramjam

from aget import urls
from aget.envelope import Json
from aget.errors import AgetError, Code
from aget.logins.imports import copies, firefox_profiles
from aget.logins.imports.domains import AllowedDomains, Findings
from aget.logins.imports.firefox_profiles import NO_CONTAINER
from aget.sessions.model import Cookie, Storage

FIRST_SCHEMA_IN_MILLISECONDS = 16
_SAME_SITE = {0: "None", 1: "Lax", 2: "Strict"}
# The first is there after a clean exit, the second while Firefox runs.
_SESSION_FILES = ("sessionstore.jsonlz4", "sessionstore-backups/recovery.jsonlz4")
_SESSION_MAGIC = b"mozLz40\0"


def read(profile: Path, scope: AllowedDomains, container: str | None) -> Findings:
    held: defaultdict[int, Findings] = defaultdict(Findings)
    warnings: list[str] = []
    cookies = [*_stored_cookies(profile), *_session_cookies(profile, warnings)]
    # Later cookies win, and a site's plain cookie outranks its partitioned twin.
    for attributes, cookie in sorted(cookies, key=lambda pair: not _top_site(pair[0])):
        if scope.concerns(cookie.domain) and _is_own(attributes, scope):
            held[_container(attributes)].cookies.append(cookie)
    for attributes, storage in _local_storage(profile, scope):
        held[_container(attributes)].origins.append(storage)

    names = firefox_profiles.containers(profile)
    chosen = NO_CONTAINER if container is None else _choose(container, names)
    others = [names.get(number) or str(number) for number in sorted(held.keys() - {chosen})]
    if others and container is None:
        warnings.append(f"Containers were left out: {', '.join(others)}. --container NAME picks one.")
    return Findings(held[chosen].cookies, held[chosen].origins, warnings)


def _choose(wanted: str, names: Mapping[int, str]) -> int:
    if wanted.isdecimal():
        return int(wanted)
    matches = [number for number, name in names.items() if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        known = ", ".join(f"{name} ({number})" for number, name in names.items())
        message = f"{wanted!r} does not name exactly one container."
        raise AgetError(Code.REQUIRES_USER_ACTION, message, f"Give one of these names or numbers: {known}.")
    return matches[0]


def _attributes(suffix: str) -> Json:
    """Origin attributes, written as in `^userContextId=2&partitionKey=%28https%2Cexample.com%29`."""
    return dict(parse_qsl(suffix.removeprefix("^")))


def _container(attributes: Json) -> int:
    return int(attributes.get("userContextId", NO_CONTAINER))


def _top_site(attributes: Json) -> str:
    key: str = attributes.get("partitionKey") or attributes.get("firstPartyDomain") or ""
    return key.strip("()").split(",")[1] if "," in key else key


def _is_own(attributes: Json, scope: AllowedDomains) -> bool:
    return not int(attributes.get("privateBrowsingId", 0)) and scope.admits_partition(_top_site(attributes))


def _stored_cookies(profile: Path) -> list[tuple[Json, Cookie]]:
    if not (source := profile / "cookies.sqlite").is_file():
        return []
    with copies.private_folder() as folder, copies.database(source, folder) as database:
        schema = database.execute("PRAGMA user_version").fetchone()[0]
        per_second = 1000 if schema >= FIRST_SCHEMA_IN_MILLISECONDS else 1
        return [
            (
                _attributes(row["originAttributes"]),
                Cookie(
                    row["name"] or "",
                    row["value"] or "",
                    row["host"] or "",
                    row["path"] or "/",
                    row["expiry"] // per_second,
                    bool(row["isHttpOnly"]),
                    bool(row["isSecure"]),
                    _SAME_SITE.get(row["sameSite"]),
                ),
            )
            for row in database.execute("SELECT * FROM moz_cookies")
        ]


def _session_cookies(profile: Path, warnings: list[str]) -> list[tuple[Json, Cookie]]:
    """Cookies without an expiry are not in the database, but with the tabs to restore."""
    path = next((profile / name for name in _SESSION_FILES if (profile / name).is_file()), None)
    if path is None:
        return []
    try:
        text = cramjam.lz4.decompress_block(path.read_bytes().removeprefix(_SESSION_MAGIC))
        return [
            (
                entry.get("originAttributes", {}),
                Cookie(
                    entry.get("name", ""),
                    entry.get("value", ""),
                    entry["host"],
                    entry.get("path", "/"),
                    http_only=bool(entry.get("httponly")),
                    secure=bool(entry.get("secure")),
                    same_site=_SAME_SITE.get(entry.get("sameSite")),
                ),
            )
            for entry in json.loads(bytes(text)).get("cookies", ())
        ]
    except (cramjam.DecompressionError, ValueError, LookupError):
        warnings.append(f"{path.name} is unreadable, so cookies without an expiry were left out.")
        return []


def _local_storage(profile: Path, scope: AllowedDomains) -> Iterator[tuple[Json, Storage]]:
    for source in sorted(profile.glob("storage/default/http*/ls/data.sqlite")):
        # The folder is the origin, with a plus for each colon and slash.
        spelt, _, suffix = source.parents[1].name.partition("^")
        origin = urls.origin(spelt.replace("+++", "://", 1).replace("+", ":"))
        attributes = _attributes(suffix)
        if (
            scope.admits(urls.host(origin))
            and _is_own(attributes, scope)
            and "partitionKey" not in attributes
        ):
            with copies.private_folder() as folder, copies.database(source, folder) as database:
                rows = database.execute("SELECT *, CAST(value AS BLOB) AS data FROM data").fetchall()
            try:
                items = {row["key"]: _item_text(dict(row)) for row in rows}
            except cramjam.DecompressionError:
                raise copies.unreadable(source) from None
            if items:
                yield attributes, Storage(origin, items)


def _item_text(row: Mapping[str, Any]) -> str:
    data: bytes = row["data"] or b""
    if row.get("compression_type"):
        data = bytes(cramjam.snappy.decompress_raw(data))
    return data.decode("utf-8" if row.get("conversion_type", 1) else "utf-16-le", errors="replace")
