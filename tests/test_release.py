import hashlib
import os
import subprocess
import tarfile
import zipfile

import pytest

from support.cli import BIN, ROOT


def test_one_script_builds_a_wheel_and_a_source_archive_with_checksums(tmp_path):
    subprocess.run(
        [ROOT / "scripts/release", tmp_path], check=True, env=os.environ | {"AGET_VENV": str(BIN.parent)}
    )
    sums = dict(line.split()[::-1] for line in (tmp_path / "SHA256SUMS").read_text().splitlines())
    [wheel], [source] = tmp_path.glob("*.whl"), tmp_path.glob("*.tar.gz")
    assert sums == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in (wheel, source)}
    with tarfile.open(source) as archive:
        assert {"scripts/install-codex-skill.sh", "constraints.txt"} <= {
            name.partition("/")[2] for name in archive.getnames()
        }
    tracked = subprocess.run(
        ["git", "ls-tree", "-r", "--name-only", "HEAD", "aget", "skills"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    wanted = {name if name.startswith("aget/") else f"aget/{name}" for name in tracked.stdout.split()}
    assert wanted - set(zipfile.ZipFile(wheel).namelist()) == set()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("aget sea", "search-page"), ("aget crawl --site", "--sitemap"), ("aget session lo", "login")],
)
def test_the_shell_completes_commands_and_flags(aget, typed, offered):
    env = {"_AGET_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert f"plain,{offered}" in aget(env=env).stdout.splitlines()
