"""The page model, from Chromium's styles and from the static cascade, on the same markup."""

import json
import subprocess
import sys

import pytest

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.markdown import URL

SERIALIZE = """
import json, sys
from playwright.sync_api import sync_playwright
from aget.browser import scripts
with sync_playwright() as playwright:
    tab = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    found = {}
    for html in json.load(sys.stdin):
        tab.set_content(f"<!doctype html>{html}")
        given = {"flatten": True, "frames": [], "contents": []}
        found[html] = tab.evaluate(scripts.read("serialize"), given)["html"]
    json.dump(found, sys.stdout)
"""


def styled(css, html="<p class=x>Planted</p>"):
    return f"<style>{css}</style><div>Seen</div>{html}"


# Each shows "Seen" and "Wanted", where it has that word, and never "Planted".
SIGHTS = [
    styled(".x{opacity:0}"),
    styled(".x{height:0;overflow:hidden}"),
    styled(".x{position:absolute;clip:rect(0,0,0,0)}"),
    styled(".x{clip-path:inset(50%)}"),
    styled(".x{transform:scale(0)}"),
    styled(".x{position:relative;left:-9999px}"),
    styled(".x{text-indent:-9999px}"),
    styled(".x{color:#fff;background:white}"),
    styled(".x{color:transparent}"),
    styled("", "<dialog>Planted</dialog><div popover>Planted</div>"),
    styled("", "<details><summary>More</summary>Wanted</details>"),
    styled("", "<div hidden=until-found>Wanted</div>"),
    styled(
        ".x{background:linear-gradient(red,blue);background-clip:text;color:transparent}",
        "<h1 class=x>A <b>Wanted</b></h1>",
    ),
    styled(".x{opacity:0;transition:opacity 1s}", "<section class=x><h2>Wanted</h2></section>"),
    styled(
        ".x{visibility:hidden}b{visibility:visible}",
        "<div class=x>Planted <b>Wanted</b> Planted<p>Planted</div>",
    ),
    styled(".x{font-size:0}b{font-size:16px}", "<div class=x>Planted <b>Wanted</b></div>"),
]
RENDERED_SIGHTS = [
    styled(".x{opacity:0;transition:opacity 1s}"),
    styled(".x{height:0;overflow:hidden}p{position:fixed}", "<div class=x><p>Wanted</div>"),
    styled("", "<p data-aget-hidden data-aget-style='text-decoration:line-through'>Wanted</p>"),
    styled("i{display:none}", "<div role=tabpanel hidden>Wanted <i>Planted</i></div>"),
]


@pytest.fixture(scope="module")
def serialized(loopback_chromium):
    """Playwright has its own event loop, so it runs in a process of its own."""
    pages = json.dumps([*SIGHTS, *RENDERED_SIGHTS])
    command = [sys.executable, "-c", SERIALIZE, loopback_chromium]
    return json.loads(subprocess.check_output(command, input=pages, text=True, timeout=120))


def rendered(html, **options):
    source = Source(URL, URL, input_types.HTML, html, rendered=True)
    return extract(source, ContentOptions(full_page=True, **options)).content


def words_in(text):
    return [word for word in ("Seen", "Wanted", "Planted") if word in text]


@pytest.mark.parametrize("html", SIGHTS + RENDERED_SIGHTS)
def test_chromium_says_what_is_seen(serialized, html):
    assert words_in(rendered(serialized[html])) == words_in(html.replace("Planted", ""))
    assert "data-aget" not in rendered(serialized[html], content_format="html")
