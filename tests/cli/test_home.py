"""A home folder that cannot be written, as in an agent's sandbox."""

import os
import subprocess

import pytest

from support.cli import BIN
from support.site import page


@pytest.fixture
def confined(tmp_path, short_folder):
    """Runs aget with a read-only home. Root must first give up its right to write anywhere."""
    (home := tmp_path / "user").mkdir()
    env = os.environ | {"HOME": str(home), "TMPDIR": str(short_folder), "AGET_HOME": ""}
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []

    def run(*words, **more):
        for folder in (home, *home.glob(".aget"), *home.glob(".aget/*/")):
            folder.chmod(0o500)
        command = [*bound, BIN / "aget", *words]
        return subprocess.run(command, env=env | more, capture_output=True, text=True, check=False)

    run.home, run.store = home, short_folder / f"aget-{os.getuid()}"
    return run


def test_a_temporary_store_serves_and_is_announced_once(confined):
    first = confined("get", "raw:<h1>Kept</h1>")
    assert (first.stdout, first.stderr.count("AGET_HOME")) == ("# Kept\n", 1)
    assert confined.store.stat().st_mode & 0o777 == 0o700
    second = confined("read", "last")
    assert (second.stdout, second.stderr) == ("# Kept\n", "")


def test_chrome_starts_too(confined):
    done = confined("get", "raw:<script>document.write('<h1>Built</h1>')</script>", "--render", "always")
    assert done.stdout == "# Built\n", done.stderr


def test_the_sessions_of_the_read_only_home_still_serve(aget, confined, site):
    site["/"] = page("Inbox")
    saving = {"stdin": f"curl {site()} -b sid=1", "env": {"AGET_HOME": str(confined.home / ".aget")}}
    aget("session", "import", "curl", "--name", "work", **saving)
    assert "work" in confined("session", "list").stdout
    assert "# Inbox" in confined("get", site(), "--session", "work").stdout
    assert site.seen[-1].headers["Cookie"] == "sid=1"


@pytest.mark.parametrize("kind", ["link", "open to others"])
def test_a_temporary_store_that_is_not_the_users_alone_is_refused(confined, tmp_path, kind):
    (planted := tmp_path / "planted" if kind == "link" else confined.store).mkdir(mode=0o700)
    if kind == "link":
        confined.store.symlink_to(planted)
    else:
        planted.chmod(0o777)
    done = confined("get", "raw:a")
    assert (done.returncode, "set AGET_HOME" in done.stderr) == (1, True)
    assert not list(planted.iterdir())


def test_a_named_home_is_never_replaced(confined):
    done = confined("get", "raw:a", AGET_HOME=str(confined.home / "store"))
    assert (done.returncode, "set AGET_HOME" in done.stderr) == (1, True)
    assert not confined.store.exists()
