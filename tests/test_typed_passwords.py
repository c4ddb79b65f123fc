"""A password in an address shows nowhere, however the address is mistyped."""

import subprocess

import pytest

from aget import urls
from support.cli import BIN, ROOT

HOST = "127.0.0.1:9"
TYPED = [
    f"http://user:MARK#MARK@{HOST}/",
    f"http://user:MARK/MARK@{HOST}/",
    f"http://user:MARK?MARK@{HOST}/",
    f"http://user:123#MARK@{HOST}/",
    f"http://user:#MARK@{HOST}/",
    f"http://user:/MARK@{HOST}/",
    f"http://user:MARK@MARK#MARK@{HOST}/",
    f"http://me@mail.example:MARK#MARK@{HOST}/",
    f"http://user:MARK\\MARK@{HOST}/",
    f"user:MARK@{HOST}/",
    f"me@mail.example:MARK/MARK@{HOST}",
    f"//user:MARK@{HOST}/",
    f"http:/user:MARK@{HOST}/",
    f"http//user:MARK@{HOST}/",
    f"<http://user:MARK@{HOST}/>",
    f"ftp://user:MARK#MARK@{HOST}/",
]


@pytest.mark.parametrize("typed", TYPED)
def test_the_password_goes_and_the_host_stays(typed):
    assert "MARK" not in urls.without_credentials(typed)
    assert HOST in urls.without_credentials(typed)


@pytest.mark.parametrize(
    "url",
    [
        "https://h.example/@ann/post",
        "http://localhost:8080/@scope/kit@1.0",
        "http://h.example:81?to=ann@h.example",
        "https://h.example/#/mail/ann@h.example",
        "h.example/kit@1.0",
        "raw:<p>Note: write to ann@h.example",
        "file:///tmp/a:b@c.html",
    ],
)
def test_other_at_signs_stay(url):
    assert urls.without_credentials(url) == url


def test_no_command_prints_or_stores_it(aget, home, tmp_path):
    (tmp_path / "urls.txt").write_text("\n".join(TYPED))
    commands = [["batch", "--file", tmp_path / "urls.txt", "--jsonl"]]
    for typed in (TYPED[0], TYPED[9]):
        commands += [[typed], ["get", typed, "--capture-trace"], ["get", "raw:a", typed], ["map", typed]]
        commands += [["crawl", typed, "--limit", 1], ["get", "a", "--base", typed]]
        commands += [["session", "login", "start", "a", "--url", typed]]
    printed = ""
    for command in commands:
        with aget.fork("--verbose", *command) as process:
            printed += "".join(process.communicate())
        assert process.returncode in (1, 2)
    spider = [BIN / "scrapy", "crawl", "get", "-a", f"url={TYPED[0]}", "-L", "DEBUG", "-o", "-:jsonl"]
    printed += subprocess.run(
        spider, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout
    assert "%23" in printed
    assert [line for line in printed.splitlines() if "MARK" in line] == []
    assert [path for path in home.rglob("*") if path.is_file() and b"MARK" in path.read_bytes()] == []
