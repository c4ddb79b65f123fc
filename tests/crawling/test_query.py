import subprocess
import sys

import pytest

from aget import api
from support.cli import ROOT, read_manifest
from support.site import Reply, wait_until

QUESTION = "how to delete a folder"
ANSWER = "Call prune to remove a directory with all that it holds."
QUICK = ["--delay", 0, "--cache-policy", "off"]


def article(title, body):
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>"


def listing(*links):
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in links) + "</ul>"


NEWS = [(f"/n{number}", f"News {number}") for number in range(30)]


@pytest.fixture
def manual(site):
    """The answer lies three links deep, behind a list that no word of the question leads to."""
    site["*"] = lambda request: article(request.path, f"<p>Nothing much happened at {request.path}.</p>")
    site["/"] = article("Home", listing(*NEWS, ("/list", "Table of contents")))
    site["/list"] = article("Contents", listing(*NEWS, ("/part", "Directories")))
    site["/part"] = article("Part", listing(*NEWS, ("/answer", "Removing a directory")))
    site["/answer"] = article("Pruning", f"<p>{ANSWER}</p>")
    return site


def paths(data, site):
    return [item["url"].removeprefix(site.origin) for item in data["items"]]


def test_the_reply_is_that_of_a_search_and_the_manifest_keeps_its_keys(aget, manual, tmp_path):
    plain = aget.data("crawl", manual(), "--limit", 12, *QUICK)
    data = aget.data("crawl", manual(), "--query", QUESTION, "--limit", 12, "--output-dir", tmp_path, *QUICK)
    found = aget.data("search", "--manifest", tmp_path, "--query", QUESTION, "--max-tokens", 1500)
    assert "/answer" not in paths(plain, manual) and "content" not in plain
    assert ANSWER in data["content"]
    assert (data["content"], data["matches"]) == (found["content"], found["matches"])
    assert read_manifest(tmp_path).keys() == plain.keys() <= data.keys()
    assert (data["summary"]["fetched"], data["summary"]["refused"]) == (12, {"limit": 22})


@pytest.mark.parametrize(
    ("query", "link"),
    [
        (QUESTION, '<a href="/wanted">Deleting folders</a>'),
        (QUESTION, 'To delete a folder, see <a href="/wanted">this page</a>.'),
        ("wanted", '<a href="/wanted">More</a>'),
        ("删除目录", '<a href="/wanted">如何删除一个目录</a>'),
        ("удалить папку", '<a href="/wanted">Как удалить папку</a>'),
    ],
)
def test_text_surroundings_and_address_each_bring_a_link_forward(manual, query, link):
    manual["/"] = f"<nav>{listing(*NEWS)}</nav>" + article("Home", f"<p>{link}</p>")
    assert paths(api.crawl(manual(), 2, query=query, delay=0).data, manual) == ["/", "/wanted"]


def test_the_order_is_the_same_at_any_concurrency_and_after_a_kill(aget, manual, tmp_path):
    command = ["crawl", manual(), "--query", QUESTION, "--limit", 17, *QUICK]
    whole = aget.data(*command, "--concurrency", 1)
    part, manual["/part"] = manual.routes["/part"], manual.stall
    manual.seen.clear()
    with aget.start(*command, "--concurrency", 8, "--output-dir", tmp_path / "run") as process:
        wait_until(lambda: "/part" in manual.paths)
        process.kill()
    manual["/part"] = part
    resumed = aget.data("crawl", "--resume", tmp_path / "run")
    assert paths(resumed, manual) == paths(whole, manual)
    assert resumed["summary"] == whole["summary"]
    assert ANSWER in resumed["content"]
    longer = aget.data("crawl", "--resume", tmp_path / "run", "--limit", 20, "--max-tokens", 300)
    assert len(set(paths(longer, manual))) == 20
    assert manual.paths.count("/answer") == 1


def test_promise_does_not_lift_any_rule(aget, manual, other_site):
    manual["/robots.txt"] = Reply("User-agent: *\nDisallow: /barred", type="text/plain")
    tempting = ["/barred", other_site("/a"), "/excluded", "/a/b/a/b/a/b/a/b", "/page?action=delete"]
    manual["/"] = article("Home", listing(*((url, "Delete a folder") for url in tempting), *NEWS[:2]))
    data = aget.data("crawl", manual(), "--query", QUESTION, "--limit", 3, "--exclude", "/excluded", *QUICK)
    assert paths(data, manual) == ["/", "/n0", "/n1"]
    assert data["summary"]["refused"].keys() == {"robots", "origin", "pattern", "repeating_path", "action"}
    assert not other_site.seen


def test_a_start_page_that_fails_is_reported(aget, site):
    reply = api.crawl(site("/missing"), 5, query=QUESTION)
    assert not reply.ok and "404" in reply.content
    assert (reply.data["content"], reply.data["matches"]) == ("", [])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--query", " "], "--query"),
        (["--max-tokens", 100], "--query"),
        (["--query", "a", "--redis", "redis://127.0.0.1:{port}", "--job", "a"], "--redis"),
        (["--query", "a", "--session", "mine"], "private"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(aget, site, flags, said):
    flags = [str(flag).format(port=site.port) for flag in flags]
    assert said in aget.error("crawl", site(), "--limit", 5, *flags)["message"]
    assert not site.seen


def test_the_spider_takes_a_query_and_leaves_the_answer_in_its_folder(manual, tmp_path):
    arguments = {"url": manual(), "limit": 12, "query": QUESTION, "delay": 0, "output_dir": tmp_path}
    command = [sys.executable, "-m", "scrapy", "crawl", "crawl"]
    command += [f"-a{name}={value}" for name, value in arguments.items()]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert ANSWER in (tmp_path / "answer.md").read_text()
