"""Reads a Chrome profile. Only the browser can decrypt its cookies, so it opens an offline copy."""

import asyncio
import contextlib
import os
import shutil
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from playwright.async_api import Error, async_playwright

from aget import urls
from aget.browser import chrome, errors, snap, state, web_storage
from aget.logins.imports import chrome_profiles, chrome_storage, copies
from aget.logins.imports.domains import AllowedDomains, Findings
from aget.sessions.model import Cookie
from aget.store import files

# Playwright's stand-ins for the system keychain. Under them, a real profile's cookies do not decrypt.
FAKE_KEYCHAIN_FLAGS = ["--use-mock-keychain", "--password-store=basic"]
_OFFLINE_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
_SQLITE_FLAG = "--enable-features=DomStorageSqlite"
MAX_RESCUE_LAUNCHES = 16
# If this many cookies fail on their own, their key is missing, and each launch would ask for it again.
_PROBES = 2
_OTHER_WAYS = "set AGET_CHROME_COMMAND to the browser that owns the profile, or use aget session login start."
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
_DAY_MICROSECONDS = 86_400 * 10**6

CookieKey = tuple[str, str, str]


class StoredCookie(NamedTuple):
    is_lasting: bool
    scheme: str
    """Such as `v11`. Each has a key of its own, which Chrome may lack."""


def read(profile: Path, scope: AllowedDomains, browser: str) -> Findings:
    options = _launch_options(profile, browser)
    with _new_profile(profile, options) as copy:
        stored = _copy_cookies(profile, copy, scope)
        is_sqlite = chrome_storage.is_sqlite(profile)
        copy_storage = chrome_storage.copy_sqlite if is_sqlite else chrome_storage.copy_leveldb
        origins = [origin for origin in copy_storage(profile, copy) if scope.admits(urls.host(origin))]
        options["args"] += [_SQLITE_FLAG] if is_sqlite else []
        found = asyncio.run(_open(copy, origins, options)) if stored or origins else Findings()

    def decrypt(only: Collection[CookieKey]) -> list[Cookie]:
        with _new_profile(profile, options) as copy:
            _copy_cookies(profile, copy, scope, only)
            return asyncio.run(_open(copy, [], options)).cookies

    lost = _without(stored, found.cookies)
    for scheme in sorted({stored[key].scheme for key in lost}) if len(lost) > 1 else ():
        found.cookies += _rescue([key for key in lost if stored[key].scheme == scheme], decrypt)
    lasting = {key for key, cookie in stored.items() if cookie.is_lasting}
    found.cookies = [c if _key(c) in lasting else replace(c, expires=None) for c in found.cookies]
    if lost := _without(lost, found.cookies):
        names = ", ".join(sorted(f"{name} ({domain})" for name, domain, _ in lost))
        found.warnings.append(
            f"Chrome could not decrypt these cookies: {names}. Unlock the keychain, {_OTHER_WAYS}"
        )
    if is_sqlite and (unread := [held.origin for held in found.origins if not held.local_storage]):
        found.warnings.append(
            f"Chrome could not read the localStorage of {', '.join(unread)}. Update Chrome, {_OTHER_WAYS}"
        )
    if chrome_profiles.is_open(profile.parent):
        found.warnings.append("The browser is open, and may not have saved its last minute of changes.")
    return found


def _rescue(lost: list[CookieKey], decrypt: Callable[[Collection[CookieKey]], list[Cookie]]) -> list[Cookie]:
    """Chrome drops all of a site's cookies when one does not decrypt, so it is given fewer at a time."""
    groups = deque(filter(None, [*([key] for key in lost[:_PROBES]), lost[_PROBES:]]))
    rescued: list[Cookie] = []
    for launch in range(MAX_RESCUE_LAUNCHES):
        if not groups or (launch == _PROBES and not rescued):
            break
        group = groups.popleft()
        rescued += decrypt(group)
        if half := len(left := _without(group, rescued)) // 2:
            groups += [left[:half], left[half:]]
    return rescued


def _key(cookie: Cookie) -> CookieKey:
    return cookie.name, cookie.domain, cookie.path


def _without(keys: Iterable[CookieKey], cookies: list[Cookie]) -> list[CookieKey]:
    read = set(map(_key, cookies))
    return [key for key in keys if key not in read]


@contextlib.contextmanager
def _new_profile(original: Path, options: dict[str, Any]) -> Iterator[Path]:
    """It has the original's key. Without preferences, tabs or extensions, it has nothing to restore."""
    with copies.private_folder(snap.shared_folder(options["executable_path"])) as folder:
        key = chrome_profiles.local_state(original.parent).get("os_crypt", {})
        files.write_json(folder / chrome_profiles.LOCAL_STATE, {"os_crypt": key})
        yield folder / "Default"


def _launch_options(profile: Path, browser: str) -> dict[str, Any]:
    options = chrome.launch_options(proxy=None, ignore_default_args=FAKE_KEYCHAIN_FLAGS)
    options["args"] += _OFFLINE_FLAGS
    is_chromium = browser == "chromium" or "chromium" in str(profile.parent).lower()
    if is_chromium and not os.environ.get("AGET_CHROME_COMMAND"):  # Each brand has its own key.
        commands = ["/snap/bin/chromium"] if "snap" in profile.parts else []
        commands += ["chromium", "chromium-browser", "/Applications/Chromium.app/Contents/MacOS/Chromium"]
        options["executable_path"] = next(filter(None, map(shutil.which, commands)), chrome.require())
    return options


def _copy_cookies(
    profile: Path, target: Path, scope: AllowedDomains, only: Collection[CookieKey] | None = None
) -> dict[CookieKey, StoredCookie]:
    """The cookies that the copy keeps."""
    source = next((p for p in (profile / "Network/Cookies", profile / "Cookies") if p.is_file()), None)
    if source is None:
        return {}
    now = int((time.time() + _SECONDS_FROM_1601_TO_1970) * 10**6)
    kept = {}
    with copies.database(source, target / source.parent.relative_to(profile)) as database:
        query = "SELECT rowid AS id, CAST(substr(encrypted_value, 1, 3) AS TEXT) AS scheme, * FROM cookies"
        for row in map(dict, database.execute(query).fetchall()):
            key = row["name"], row["host_key"], row["path"]
            if (
                (only is None or key in only)
                and scope.concerns(row["host_key"])
                and scope.admits_partition(urls.host(row.get("top_frame_site_key", "")))
                and (not row["is_persistent"] or row["expires_utc"] > now)
            ):
                kept[key] = StoredCookie(bool(row["is_persistent"]), row["scheme"])
            else:
                database.execute("DELETE FROM cookies WHERE rowid = ?", [row["id"]])
        # Chrome drops session cookies as it starts, and many logins are just that.
        database.execute(
            "UPDATE cookies SET is_persistent = 1, has_expires = 1, expires_utc = ? WHERE NOT is_persistent",
            [now + _DAY_MICROSECONDS],
        )
    return kept


async def _open(profile: Path, origins: list[str], options: dict[str, Any]) -> Findings:
    try:
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch_persistent_context(profile.parent, **options) as context,
        ):
            cookies = list(map(state.from_playwright, await context.cookies()))
            return Findings(cookies, await web_storage.read_origins(context, origins))
    except Error as error:
        raise errors.explain(error) from None
