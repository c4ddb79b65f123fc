"""aget and get inside the two kinds of sandbox that agents use on Linux."""

import json
import subprocess
import sys

import pytest

from support.cli import BIN
from support.current_tab import write_plan

# As Codex does it: no socket but a local one, and no sending even on that.
SECCOMP = """
import errno, os, socket, sys, pyseccomp as seccomp
rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
for call in sys.argv[1].split():
    rules.add_rule(refuse, call, *[seccomp.Arg(0, seccomp.NE, socket.AF_UNIX)] * (call == "socket"))
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""
NO_SOCKETS = [
    sys.executable,
    "-c",
    SECCOMP,
    "socket connect bind listen accept getsockname getpeername shutdown sendto sendmmsg getsockopt setsockopt",
]
# As on macOS, where a socket can be made but not connected.
NO_CONNECTIONS = [sys.executable, "-c", SECCOMP, "connect"]
OWN_NETWORK = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def inside(sandbox, program, *args):
    return subprocess.run([*sandbox, BIN / program, *args], capture_output=True, text=True, timeout=50)


@pytest.mark.parametrize(
    "sandbox", [NO_SOCKETS, NO_CONNECTIONS, OWN_NETWORK], ids=["socket", "connect", "own"]
)
def test_the_error_says_what_to_ask_for(sandbox, site, tmp_path, monkeypatch):
    # A name is looked up only where no question about it can leave.
    addresses = [site(), *([] if sandbox is NO_CONNECTIONS else ["https://shop.test/"]), "raw:<p>Here"]
    done = inside(sandbox, "aget", "--envelope", "json", "batch", *addresses)
    *remote, local = json.loads(done.stdout)["data"]["items"]
    assert local["status"] == "ok"
    for item in remote:
        assert "Ask the user to allow network access" in item["error"]["retry"]

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "get").mkdir()
    (tmp_path / "get/config.json").write_text(json.dumps({"url": site("/v1")}))
    assert "Ask the user to allow network access" in inside(sandbox, "get", "isok").stderr
    assert site.seen == []


def test_a_browser_says_so_too(site, tmp_path):
    plan = write_plan(tmp_path, {"type": "extract"})
    for sandbox in (NO_SOCKETS, OWN_NETWORK):
        done = inside(sandbox, "aget", "interact", site(), "--actions", plan, "--allow-actions")
        assert "Ask the user to allow network access" in done.stderr
