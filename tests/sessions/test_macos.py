"""macOS without Full Disk Access, imitated: a browser's files can be seen, but not opened or listed."""

import json
import os
import subprocess
import sys

import pytest

PROTECTED = """
import errno, json, sys
from aget.errors import AgetError
from aget.logins.imports import browser, chrome, firefox
from aget.logins.imports.domains import AllowedDomains

def protect(event, args):
    if event in ("open", "os.listdir", "os.scandir") and "Application Support/" in str(args[0]):
        raise PermissionError(errno.EPERM, "Operation not permitted", str(args[0]))

sys.platform = "darwin"
sys.addaudithook(protect)
for profile in (None, sys.argv[2]):
    try:
        source = browser.BrowserProfile(browser=sys.argv[1], profile=profile)
        browser.import_profile("work", AllowedDomains.of(["corp.test"]), source)
    except AgetError as error:
        print(json.dumps(error.to_json()))
"""


@pytest.mark.parametrize(("browser", "folder"), [("chrome", "Google/Chrome"), ("firefox", "Firefox")])
def test_the_error_says_which_permission_to_give(tmp_path, browser, folder):
    (profile := tmp_path / "Library/Application Support" / folder / "Default").mkdir(parents=True)
    for name in ("../Local State", "../profiles.ini", "Cookies", "cookies.sqlite"):
        (profile / name).touch()
    command = [sys.executable, "-c", PROTECTED, browser, profile]
    lines = subprocess.check_output(command, env=os.environ | {"HOME": str(tmp_path)}).splitlines()
    assert [(error["code"], "Full Disk Access" in error["retry"]) for error in map(json.loads, lines)] == [
        ("requires_user_action", True)
    ] * 2
