import json
import pickle
import shlex
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aget as api
from aget import urls
from aget.envelope import Result, to_json
from aget.jobs.display import DisplayOptions
from aget.reading.brief.short_address import ShortAddresses
from aget.reading.brief.shortening import shorten
from aget.reading.formatting import base_of
from aget.reading.results import PageResult
from aget.steps import NextStep
from support.site import page, redirect

PAGE = "https://h.test/docs/a.html"
BRIEF, NONE = DisplayOptions(brief=True), DisplayOptions(links="none")
ENTRY = (
    "<h2 id=m{n}>Method {n}</h2><p>Number {n} gives a <a href='job.html#state{n}'>job</a> to the "
    "<a href='/docs/queue.html#m0'>first method</a>, and waits until that has dealt with it.</p>"
)


@pytest.fixture
def url(site):
    entries = "".join(ENTRY.format(n=n) for n in range(30))
    site["/docs/queue.html"] = (
        f"<title>Queues</title><main><h1>Queues</h1><img src=q.png alt='A queue'>{entries}"
    )
    site["/docs/job.html"] = page("Jobs")
    site["/old"] = redirect("/docs/queue.html")
    return site("/docs/queue.html")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("[b](https://h.test/docs/b#x) [c](https://h.test/docs/b#y)", "[b](b#x) c"),
        (f"[top]({PAGE}#top) [orders]({PAGE}#/orders)", "top [orders](#/orders)"),
        ("[![Logo](https://h.test/l.png)](https://o.test/)", "[Logo](https://o.test/)"),
        (f"[Run](https://o.test/?code={'x' * 200})", "Run"),
        ("![one](https://h.test/1.png)![two](https://h.test/2.png)", "one two"),
    ],
)
def test_brief_links_each_other_page_once(markdown, expected):
    assert shorten(markdown, PAGE, BRIEF) == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("[`List`](/l)`<E>`", "`List<E>`"),
        ("[`a`](/a)[`b`](/b)[`c`](/c)", "`abc`"),
        ("[#](/a) no heading", r"\# no heading"),
        ("[1](/a). no list", r"1\. no list"),
        ("Vec<[script](/a)>", r"Vec\<script>"),
        ("[[1]](/a)(b)", r"[1]\(b)"),
        ('[f](/a#f(int,int) "A title") and [`]`](/b)', "f and `]`"),
    ],
)
def test_text_without_its_link_stays_text(markdown, expected):
    assert shorten(markdown, PAGE, NONE) == expected


@pytest.mark.parametrize(
    "code",
    [
        "`[a](/b)`",
        "``x ` [a](/b)``",
        "- a\n\n  ```\n  [a](/b)\n  ```",
        "    [a](/b)",
        "on[0](event)",
        r"\[a](/b)",
    ],
)
def test_code_is_left_alone(code):
    assert shorten(code, PAGE, NONE) == code


paths = st.lists(st.sampled_from(["a", "b", "a:b", "-c", "", "f(x)"]), max_size=4).map("/".join)
addresses = st.builds(
    "https://h.test/{}{}{}".format, paths, st.sampled_from(["", "?q=1"]), st.sampled_from(["", "#x"])
)


@given(addresses, addresses)
def test_a_short_address_joins_to_the_whole_one(page_url, address):
    short = ShortAddresses(page_url).of(address)
    assert not short.startswith("-")
    assert {urls.resolve(page_url, short), urls.resolve(base_of(page_url), short)} == {address}
    assert urljoin(page_url, short) == address


def test_a_get_is_small_and_its_link_can_be_followed_as_it_says(aget, site, url):
    envelope = aget.envelope("get", site("/old"), "--brief", "--max-tokens", 200)
    content = envelope["data"].pop("content")
    assert len(json.dumps(envelope)) < 600
    assert "A queue" in content and "[job](job.html#state0) to the first method" in content
    assert (envelope["data"]["url"], envelope["data"]["redirected"]) == (url, True)
    follow = envelope["data"]["follow"].partition(";")[0].replace("LINK", "job.html").replace("URL", url)
    assert "Jobs" in aget(*shlex.split(follow)[1:]).stdout


def test_a_crowded_envelope_keeps_the_next_command_and_the_largest_omitted_part():
    run_id = "run-25408-1798303487943572477"
    command = [
        "aget",
        "read",
        run_id,
        "--section",
        "section-12",
        "--max-tokens",
        "500",
        "--offset",
        "44402",
        "--brief",
    ]
    parts = [{"id": f"omitted-{n}", "label": "Comments " * 9, "tokens": 900 - n} for n in range(3)]
    data = {"run_id": run_id, "url": f"{PAGE}?{'x' * 40}", "base": PAGE, "sensitive": False, "content": ""}
    data |= {"content_format": "markdown", "page_metadata": {"title": "Long " * 30}}
    data |= {
        "reading": {"total_tokens": 9000, "next_command": command},
        "omitted": {"tokens": 2697, "parts": parts},
    }
    envelope = PageResult(data).brief().envelope("get", 1000)
    assert len(to_json(envelope)) < 600
    assert envelope["data"]["reading"]["next_command"] == command
    assert envelope["data"]["omitted"]["parts"][0]["id"] == "omitted-0"


def test_the_stored_page_and_the_cache_stay_whole(aget, url):
    aget("get", url, "--brief")
    stored = aget("read", "last").stdout
    assert stored == aget("get", url).stdout == aget("get", url, "--fresh").stdout
    assert aget("read", "last", "--brief", "--links", "short").stdout.count("](job.html#") == 30


def test_reading_on_gives_all_of_the_shortened_text(aget, url):
    whole = aget.data("get", url, "--brief")["content"]
    parts = [aget.data("get", url, "--brief", "--max-tokens", 300)]
    while command := parts[-1]["reading"].get("next_command"):
        parts.append(aget.data(*command[1:]))
    assert len(parts) > 1
    assert "\n\n".join(part["content"] for part in parts) == whole
    assert aget("read", "last", "--brief", "--section", "m20").stdout.startswith("## Method 20\n")


def test_many_pages_are_stored_whole_and_shown_short(aget, site, url, tmp_path):
    data = aget.data(
        "batch", "queue.html", "gone", "--base", url, "--brief", "--output-dir", tmp_path / "run", code=1
    )
    assert [item["status"] for item in data["items"]] == ["ok", "failed"]
    assert "404" in data["items"][1]["error"]["message"]
    short = aget(*data["read"][1:]).stdout
    assert site("/docs/job.html") in (tmp_path / "run/items/000000/content.md").read_text()
    assert json.loads(aget("batch", url, "--brief", "--jsonl").stdout)["content"] + "\n" == short
    assert [*api.batch([url], brief=True).pages()] == [(url, short.rstrip())]
    aget("bundle", "--manifest", tmp_path / "run", "--brief", "--output", tmp_path / "all.md")
    assert short.rstrip() in (tmp_path / "all.md").read_text()
    summary = aget.data("bundle", "--manifest", tmp_path / "run", "--brief", "--max-tokens", 300)["summary"]
    assert short.endswith(aget(*summary["next_commands"][0][1:]).stdout[-100:])


def test_lists_hold_only_what_is_acted_on(aget, url):
    assert {"url": "job.html", "text": "job"} in aget.data("map", url, "--brief")["links"]
    aget("get", url)
    match = aget.data("search-page", "--artifact", "last", "--query", "waits", "--brief")["matches"][0]
    assert "section_id" in match and "score" not in match
    extracted = json.loads(aget("extract", "--artifact", "last", "--field", "headings", "--brief").stdout)
    assert list(extracted["records"][0]) == ["url", "values"]


def test_bad_combinations_are_refused(aget, url):
    assert "Markdown" in aget.error("get", url, "--links", "none", "--content-format", "html")["message"]
    assert "--base" in aget.error("get", "job.html", "--base", "docs")["message"]


def test_a_result_keeps_its_type_between_processes():
    data = {"run_id": "run-1", "url": PAGE, "sensitive": False, "content": "Text", "usage": {}}
    result = PageResult(data, "Text", steps=[NextStep("Read on", "read", ["run-1"], {"offset": 4})])
    for copy in (pickle.loads(pickle.dumps(result)), Result.from_json(json.loads(to_json(result.to_json())))):
        assert copy.brief().data == {"brief": True, "run_id": "run-1", "url": PAGE, "content": "Text"}
        assert copy.steps[0].for_tool() == 'Read on, call read with {"run":"run-1","offset":4}'
