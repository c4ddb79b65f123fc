import time

from support.site import Reply
from support.spiders import batch, content, crawl, in_reactor


def script(code):
    return Reply(code, type="text/javascript")


def chapter(number, rest=""):
    return f"<nav><ul></ul></nav><main><h1>Chapter {number}</h1><p>Its text.</p>{rest}</main><script src=/a.js></script>"


def rendered(site):
    return sorted(path.removeprefix("/seen/") for path in site.paths if path.startswith("/seen/"))


@in_reactor
async def test_a_menu_is_followed_and_only_the_first_pages_are_rendered(site):
    links = "".join(f"<li><a href=/{number}>To {number}</a>" for number in range(1, 7))
    site["/a.js"] = script(
        f"fetch('/seen' + location.pathname); document.querySelector('ul').innerHTML = '{links}'"
    )
    for number in range(7):
        site[f"/{number}"] = chapter(number)
    site["/1"] = lambda request: time.sleep(0.3) or chapter(1)
    items = (await crawl(site("/0")))["items"]
    assert [content(item) for item in items] == [f"# Chapter {number}\n\nIts text.\n" for number in range(7)]
    assert rendered(site) == ["0", "1", "2"]
    assert not any("warnings" in item for item in items)


@in_reactor
async def test_a_template_that_gains_text_is_rendered_throughout(site):
    site["/a.js"] = script("document.querySelector('p').append(' Price: 9' + location.pathname.slice(1))")
    for number in range(5):
        site[f"/{number}"] = chapter(number)
    for number, item in enumerate(await batch(*(site(f"/{number}") for number in range(5)))):
        assert f"Price: 9{number}" in content(item)


@in_reactor
async def test_a_later_page_with_something_new_is_looked_at(site):
    site["/a.js"] = script(
        "fetch('/seen' + location.pathname); document.querySelector('.price')?.append('9 EUR')"
    )
    for number in range(7):
        site[f"/{number}"] = chapter(number, "<p>Price: <span class=price></span></p>" * (number in (4, 6)))
    items = await batch(*(site(f"/{number}") for number in range(7)))
    assert [number for number, item in enumerate(items) if "9 EUR" in content(item)] == [4, 6]
    assert rendered(site) == ["0", "1", "2", "4", "6"]


@in_reactor
async def test_pages_that_ask_for_their_own_data_are_no_evidence(site):
    site["/a.js"] = script(
        "fetch('/notes' + location.pathname).then((r) => r.json()).then((n) => document.querySelector('p').append(...n))"
    )
    for number in range(4):
        site[f"/{number}"] = chapter(number)
        site[f"/notes/{number}"] = Reply('[" Withdrawn."]' if number == 3 else "[]", type="application/json")
    *_, last = await batch(*(site(f"/{number}") for number in range(4)))
    assert "Withdrawn." in content(last)


@in_reactor
async def test_the_static_reading_stands_if_the_browser_gets_no_further(site):
    site["/a.js"] = script("location.replace(location.pathname + '/next')")
    site["/checked"], site["/broken"] = chapter(1), chapter(2)
    site["/checked/next"] = (
        "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>"
    )
    site["/broken/next"] = Reply(status=302, headers={"Location": "/broken/next"})
    checked, broken = await batch(site("/checked"), site("/broken"))
    for item in (checked, broken):
        assert "Its text." in content(item)
        assert "was not rendered" in item["warnings"][0]
    assert "bot check" in checked["warnings"][0]


def test_without_a_browser_a_weak_sign_warns_but_leaves_no_doubt(aget, site):
    site["/"] = chapter(1)
    reply = aget.envelope("batch", site(), env={"AGET_CHROME_COMMAND": "/nowhere/chrome"})
    [item] = reply["data"]["items"]
    assert "was not rendered" in item["warnings"][0]
    assert "doubt" not in item
    assert not aget.envelope("get", site(), "--render", "never").get("warnings")
