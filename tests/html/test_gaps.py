import json

import pytest

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.doubt import Gap
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions

URL = "https://site.example/"
SCRIPT = "<script src='/a.js'></script>"
OTHERS = "<script async src='https://other.example/a.js'></script>"
LEDE = f"<h1>Tides</h1><p>{'The office keeps a record of every vessel. ' * 11}</p>"
BODY = " ".join(f"Berth {n} is dredged each spring and takes boats of {n * 3} tons." for n in range(50))
LONG = f"{LEDE}<p>{BODY}</p>"
STATE = f"<script type=application/json>{json.dumps({'post': {'body': BODY}})}</script>{SCRIPT}"
DECLARED = f"<script type=application/ld+json>{json.dumps({'articleBody': BODY})}</script>{SCRIPT}"
ARTICLE = "<meta property=og:type content=article>"


def suspicion(html):
    return extract(Source(URL, URL, input_types.HTML, html), ContentOptions()).suspicion


@pytest.mark.parametrize(
    ("html", "gap"),
    [
        (f"<div id=root></div>{SCRIPT}", Gap.SHELL),
        (f"<nav>{'Menu ' * 800}</nav><main><p>Loading…</p></main>{SCRIPT}", Gap.SHELL),
        (f"<h1>Orders</h1><ul id=orders></ul>{SCRIPT}", Gap.SHELL),
        (f"<my-app></my-app><div>{'Legal text. ' * 60}</div>{SCRIPT}", Gap.SHELL),
        (f"<h1>Orders</h1><p hidden>No orders yet.</p><ul id=list></ul>{SCRIPT}", Gap.SHELL),
        ("<h2>0 Releases</h2><ul id=list></ul><script>list.append(1)</script>", Gap.SHELL),
        (f"<h1>Orders</h1><p>No orders yet.</p><ul id=list></ul>{SCRIPT}", Gap.HOLDER),
        ("<p>Moved.</p><script>location.replace('/new')</script>", Gap.REDIRECT),
        (f"<h1>Loading data</h1><p>Use the importer.</p>{SCRIPT}", Gap.SHORT),
        (f"{LEDE}<div hidden>{BODY}</div>{SCRIPT}", Gap.SHORT),
        (LEDE + STATE, Gap.STATE),
        (LEDE + DECLARED, Gap.STATE),
        (f"{LONG}<tide-table></tide-table>{SCRIPT}", Gap.COMPONENTS),
        (f"{LONG}<table><thead><tr><th>Tide</thead><tbody></tbody></table>{OTHERS}", Gap.TABLE),
        (f"{LONG}<section><div id=tides></div></section>{SCRIPT}", Gap.HOLDER),
        (f"{ARTICLE}{LONG}<div>Loading…</div>{OTHERS}", Gap.HOLDER),
        (f"{ARTICLE}{LEDE}<script src=//other.example/gist.js></script>{LONG}", Gap.HOLDER),
        (f"<nav><ul></ul></nav><main>{LONG}</main>{SCRIPT}", Gap.MENU),
        ("<FRAMESET><FRAME SRC=a.html></FRAMESET>", Gap.FRAMES),
        (f"{LEDE}<iframe src=/table></iframe>", Gap.FRAMES),
        (f"{LEDE}<iframe src=/beacon width=1></iframe><iframe src=//other.example/></iframe>", None),
        ("<div id=root></div><script type=application/json>{}</script>", None),
        (f"{LEDE}<script>var theme = 'dark'</script>", None),
        (LONG + STATE + DECLARED, None),
        (f"{LONG}<div id=tides hidden></div><div id=ad-2></div><div id=modal></div>{SCRIPT}", None),
        (f"{LONG}<share-button></share-button><footer><site-facts></site-facts></footer>{SCRIPT}", None),
        (f"{ARTICLE}{LEDE}<div id=sky></div>{LONG}{OTHERS}", None),
    ],
    ids=lambda value: value[-50:] if isinstance(value, str) else None,
)
def test_a_page_with_scripts_needs_a_reason_to_count_as_whole(html, gap):
    found = suspicion(html)
    assert (found and found.gap) is gap


@pytest.mark.parametrize(
    ("change", "is_alike"),
    [
        (("one", "two"), True),
        (("1)", "22)"), True),
        (("=/a.js", "=../a.js"), True),
        (("<hr>", "<span id=index-3></span><h2>Tides</h2><pre><span class=o>-</span></pre>"), True),
        (("show", "search"), False),
        (("[]", "['Closed today']"), False),
        (("''", "'Sold out'"), False),
        (('"note": null', '"note": "Sold out"'), False),
        (("=/a.js", "=/other/a.js"), False),
        (("<hr>", "<div id=results></div>"), False),
        (("<hr>", "<p>Price: <span class=price></span></p>"), False),
        (("<hr>", "<p>Price: <span id=price></span> <b>a year</b>, or <span id=monthly></span></p>"), False),
        (("<hr>", "<p>Stock: <b id=stock>unknown</b></p>"), False),
        (("<hr>", "<p data-include=/notes>Notes</p>"), False),
        (("<hr>", "<p hidden class=offer>Half price</p>"), False),
    ],
)
def test_pages_are_alike_if_their_scripts_have_the_same_to_work_on(change, is_alike):
    page = f"""{LEDE}<hr><script src=/a.js></script><script>show('one', [], '', 1)</script>
        <script type=application/json>{{"note": null}}</script>"""
    assert change[0] in page
    assert (suspicion(page) == suspicion(page.replace(*change))) is is_alike
