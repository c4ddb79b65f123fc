"""Reads a Chrome profile. Only the browser can decrypt its cookies, so it opens an offline copy."""

import asyncio
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import Error, async_playwright

from aget import urls
from aget.browser import chrome, errors, state
from aget.logins.imports import chrome_profiles, chrome_storage, copies, web_storage
from aget.logins.imports.domains import AllowedDomains, Findings
from aget.store import files

# Playwright's stand-ins for the system keychain. Under them, a real profile's cookies do not decrypt.
FAKE_KEYCHAIN_FLAGS = ["--use-mock-keychain", "--password-store=basic"]
_OFFLINE_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
_DAY_MICROSECONDS = 86_400 * 10**6

CookieKey = tuple[str, str, str]


def read(profile: Path, scope: AllowedDomains, browser: str) -> Findings:
    options = _launch_options(profile, browser)
    with copies.private_folder() as folder:
        # Without preferences, tabs or extensions, the copy has nothing to restore.
        key = chrome_profiles.local_state(profile.parent).get("os_crypt", {})
        files.write_json(folder / chrome_profiles.LOCAL_STATE, {"os_crypt": key})
        is_lasting = _copy_cookies(profile, folder / "Default", scope)
        origins = [o for o in chrome_storage.copy(profile, folder / "Default") if scope.admits(urls.host(o))]
        found = asyncio.run(_open(folder, origins, options)) if is_lasting or origins else Findings()
    found.cookies = [
        cookie if is_lasting.get((cookie.name, cookie.domain, cookie.path)) else replace(cookie, expires=None)
        for cookie in found.cookies
    ]
    lost = is_lasting.keys() - {(cookie.name, cookie.domain, cookie.path) for cookie in found.cookies}
    if lost:
        names = ", ".join(sorted(f"{name} ({domain})" for name, domain, _ in lost))
        found.warnings.append(
            f"Chrome could not decrypt these cookies: {names}. Unlock the keychain, set "
            "AGET_CHROME_COMMAND to the browser that owns the profile, or use aget session login start."
        )
    if chrome_profiles.is_open(profile.parent):
        found.warnings.append("The browser is open, and may not have saved its last minute of changes.")
    return found


def _launch_options(profile: Path, browser: str) -> dict[str, Any]:
    options = chrome.launch_options()
    options.update(proxy=None, ignore_default_args=FAKE_KEYCHAIN_FLAGS)
    options["args"] += _OFFLINE_FLAGS
    is_chromium = browser == "chromium" or "chromium" in str(profile.parent).lower()
    if is_chromium and not os.environ.get("AGET_CHROME_COMMAND"):  # Each brand has its own key.
        commands = ("chromium", "chromium-browser", "/Applications/Chromium.app/Contents/MacOS/Chromium")
        options["executable_path"] = next(filter(None, map(shutil.which, commands)), chrome.require())
    return options


def _copy_cookies(profile: Path, target: Path, scope: AllowedDomains) -> dict[CookieKey, bool]:
    """The cookies that the copy keeps, and whether each outlasts the browser."""
    source = next((p for p in (profile / "Network/Cookies", profile / "Cookies") if p.is_file()), None)
    if source is None:
        return {}
    now = int((time.time() + _SECONDS_FROM_1601_TO_1970) * 10**6)
    is_lasting = {}
    with copies.database(source, target / source.parent.relative_to(profile)) as database:
        for row in map(dict, database.execute("SELECT rowid AS id, * FROM cookies").fetchall()):
            if (
                scope.concerns(row["host_key"])
                and scope.admits_partition(urls.host(row.get("top_frame_site_key", "")))
                and (not row["is_persistent"] or row["expires_utc"] > now)
            ):
                is_lasting[row["name"], row["host_key"], row["path"]] = bool(row["is_persistent"])
            else:
                database.execute("DELETE FROM cookies WHERE rowid = ?", [row["id"]])
        # Chrome drops session cookies as it starts, and many logins are just that.
        database.execute(
            "UPDATE cookies SET is_persistent = 1, has_expires = 1, expires_utc = ? WHERE NOT is_persistent",
            [now + _DAY_MICROSECONDS],
        )
    return is_lasting


async def _open(folder: Path, origins: list[str], options: dict[str, Any]) -> Findings:
    try:
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch_persistent_context(folder, **options) as context,
        ):
            cookies = list(map(state.from_playwright, await context.cookies()))
            return Findings(cookies, await web_storage.read_origins(context, origins))
    except Error as error:
        raise errors.explain(error) from None
