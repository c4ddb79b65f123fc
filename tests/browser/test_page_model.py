"""The page model, from Chromium's styles and from the static cascade, on the same markup."""

import json
import subprocess
import sys

import pytest

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.markdown import URL, read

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
    styled("main{display:flex}.x{flex:1;width:0;overflow:hidden}", "<main><p class=x>Wanted</main>"),
    styled("table{width:100%}td{max-width:0;overflow:hidden}", "<table><tr><td>Wanted</table>"),
    styled(".x{color:#fff;background:#fff;background-image:linear-gradient(red,red)}", "<p class=x>Wanted"),
    styled(".x{DISPLAY:NONE}"),
    styled(".x{font-size:0em}b{font-size:2em}", "<p class=x>Planted <b>Planted</b>"),
    styled(".x{width:0;overflow:hidden}"),
    styled(".x{display:none}main p{display:block!important}", "<main><p class=x>Wanted</main>"),
    styled("main .x{display:none}.x{display:block}", "<main><p class=x>Planted</main>"),
    styled("p:not(.x){display:none}", "<p>Planted<p class=x>Wanted"),
    styled("[data-a^=b]+p,#c~i{display:none}", "<p data-a=bc>Wanted<p id=c>Planted</p><br><i>Planted</i>"),
    styled("@media(min-width:700px){.x{display:none}}"),
    styled("@media(max-width:700px){.x{display:none}}", "<p class=x>Wanted"),
    styled("@media print{i:after{content:'}'}.x{display:none}}", "<p class=x>Wanted"),
    styled(r"@layer a{.lg\:no{display:none}}", "<p class=lg:no>Planted"),
]
RENDERED_SIGHTS = [
    styled(".x{opacity:0;transition:opacity 1s}"),
    styled(".x{height:0;overflow:hidden}p{position:fixed}", "<div class=x><p>Wanted</div>"),
    styled("", "<p data-aget-hidden data-aget-style='text-decoration:line-through'>Wanted</p>"),
    styled("i{display:none}", "<div role=tabpanel hidden>Wanted <i>Planted</i></div>"),
]
CODE = "```\nif a:\n\n    b()\n```"
ROWS = "".join(
    f"<p><span class=n>{n}</span><span class=c>{text}</span></p>"
    for n, text in enumerate(["if a:", "", "    b()"], 1)
)
# The Markdown of each.
WRITTEN = {
    "<style>.a{text-decoration-line:line-through}</style><p><code class=a>£9</code> <u class=a>£8</u> £7": "~~`£9` £8~~ £7",
    "<style>i{text-decoration:line-through}i.a{text-decoration:none}</style><i class=a>£9</i>": "*£9*",
    "<div style='text-decoration:line-through'>Old<h2>rule</h2>too</div>": "~~Old~~\n\n## ~~rule~~\n\n~~too~~",
    "<ol type=a start=26><li>x<li hidden>y<li><p>z<ol type=I><li value=14>w</ol></ol>": "- z. x\n- aa. z\n  - XIV. w",
    "<ul style='list-style-type:decimal'><li>x<li>y</ul>": "1. x\n2. y",
    "<style>ol{list-style:lower-roman inside}</style><ol reversed><li>x<li>y</ol>": "- ii. x\n- i. y",
    "<style>ol{counter-reset:c 1;list-style:none}li{counter-increment:c}"
    "li::before{content:'(' counter(c,lower-alpha) ') '}</style><ol><li>x<li>y</ol>": "- (b) x\n- (c) y",
    "<style>ol{counter-reset:c}li{counter-increment:c}li:before{content:counters(c,'.') ' '}</style>"
    "<ol><li>x<li>y<ol><li>z</ol></ol>": "- 1 x\n- 2 y\n  - 2.1 z",
    "<style>div{white-space:pre-wrap;font:9px monospace}</style><div>if a:\n\n    b()</div>": CODE,
    f"<style>main{{font-family:Menlo}}p{{white-space:pre}}.n{{float:left}}</style><main>{ROWS}</main>": CODE,
    f"<style>.c{{white-space:pre;font-family:Menlo}}.n{{user-select:none}}</style>{ROWS}": CODE,
    f"<style>div{{white-space:pre;font-family:Menlo}}.n{{position:absolute}}</style><div>{ROWS}</div>": CODE,
    "<pre><span>1</span> a\n<span>2</span> b</pre>": "```\n1 a\n2 b\n```",
    "<p style='white-space:pre-line'>Dear <b>Ann</b>,\nhello\n\nBo</p>": "Dear **Ann**,  \nhello\n\nBo",
    "<style>p span{margin-left:.5em}</style><p>inbox<span>3</span>": "inbox 3",
    "<style>p{display:flex}</style><p><span>due</span><span>today</span>": "due today",
    "<style>span{display:block}</style><h2><span>green</span>tea</h2>": "## green tea",
    "<style>span{float:left}</style><p><span>O</span>nce <b>un</b>done": "Once **un**done",
}


@pytest.fixture(scope="module")
def serialized(loopback_chromium):
    """Playwright has its own event loop, so it runs in a process of its own."""
    pages = json.dumps([*SIGHTS, *RENDERED_SIGHTS, *WRITTEN])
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


@pytest.mark.parametrize("html", SIGHTS)
def test_the_cascade_agrees_with_chromium(serialized, html):
    assert words_in(read(html, full_page=True).content) == words_in(rendered(serialized[html]))


@pytest.mark.parametrize(("html", "expected"), WRITTEN.items())
def test_styles_are_written_alike_with_and_without_chromium(serialized, html, expected):
    assert (read(html, full_page=True).content, rendered(serialized[html])) == (expected, expected)


def test_plain_text_has_strikes_and_labels():
    html = (
        "<ol><li><s>Old </s>new<s></s><ol type=a><li><p style='text-decoration:line-through'>x</ol><li>y</ol>"
    )
    assert read(html, content_format="text").content.split() == "1. ~~Old~~ new a. ~~x~~ 2. y".split()
