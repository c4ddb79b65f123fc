"""The facts that decide stay, whatever the model makes of them."""

import json

import pytest

from support.markdown import markdown, read

TEXT = (
    "<p>The kettle is spun from one sheet of copper and lined with tin by hand, so no two are quite alike.</p>"
    * 3
)
FOOTER = "<footer><a href=/a>About</a> <a href=/b>Jobs</a> © 2026 Copperworks</footer>"


def cards(count, start=30):
    return "".join(
        f"<div class=tile><a href=/p/{n}><div class=name>Pan number {n}</div></a><div class=cost>£{start + n}.50</div></div>"
        for n in range(count)
    )


def product(buy_box, declared="84.00"):
    offer = {"price": declared, "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
    data = json.dumps({"@type": "Product", "name": "Kettle", "offers": offer})
    script = f"<script type=application/ld+json>{data}</script>" if declared else ""
    return (
        f"<title>Kettle</title>{script}<div>Free delivery over £50</div><div><div><h1>Kettle</h1>{buy_box}</div>"
        f"<div>{TEXT}</div><div><h2>Goes well with</h2><div>{cards(4)}</div></div></div>{FOOTER}"
    )


BUY_BOX = (
    "<div class=x1>£84.00</div><div class=stars aria-label='4.5 out of 5'></div><div class=x2>Only 2 left</div>"
    "<form><label>Size</label><select name=size><option>1 l<option disabled>2 l</select><button>Add to basket</button></form>"
)


@pytest.mark.parametrize("declared", ["84.00", None])
@pytest.mark.parametrize("fact", ["£84.00", "4.5 out of 5", "Only 2 left", "Size: 1 l, 2 l (unavailable)"])
def test_a_product_keeps(fact, declared):
    assert fact in read(product(BUY_BOX, declared)).content


def test_the_terms_in_a_buy_box_stay():
    assert (
        "Free shipping"
        in read(product(f"{BUY_BOX}<ul class=usp><li>Free shipping over £75<li>60-day returns</ul>")).content
    )


def test_other_products_prices_are_left_out_but_within_reach():
    page = read(product(BUY_BOX))
    assert "£31.50" not in page.content
    assert "£31.50" in "".join(part.markdown for part in page.omitted)


def test_a_price_that_is_only_declared_says_so():
    assert read(product("")).content.endswith("Declared in the page's data: price 84.00 GBP, in stock.")


@pytest.mark.parametrize(
    ("shown", "declared"), [("1.299,00 €", "1299"), ("$84<sup>99</sup>", "84.99"), ("CHF 1'050.–", "1050.0")]
)
def test_a_shown_price_is_known_in_any_spelling(shown, declared):
    assert "Declared" not in read(product(f"<div>{shown}</div>", declared)).content


def test_a_listing_keeps_each_name_link_and_price_together():
    content = read(f"<title>Pans</title><h1>Pans</h1>{TEXT}<div>{cards(8)}</div>{FOOTER}").content
    assert [
        n for n in range(8) if f"[Pan number {n}](https://h.example/p/{n})\n\n£{30 + n}.50" not in content
    ] == []


def post(name, day, text):
    return (
        f"<div class=note><div class=head><img class=avatar src=/{name}.png><a class=author href=/{name}>{name}</a> "
        f"<time datetime=2026-03-0{day}>{day} March</time><div class=dropdown><ul class=dropdown-menu><li>Copy link</ul></div></div>"
        f"<div class=note-body>{text}</div><div class='gl-hidden raw' id=r{day}>{text}</div><span data-target=r{day}></span></div>"
    )


THREAD = (
    "<title>Lid rattles</title><h1>Lid rattles</h1><span class=issue-status>Closed</span><div class=timeline>"
    + post("ann", 1, TEXT)
    + post("bo", 2, "<p>+1</p>")
    + "<div class=event><a class=author href=/cy>cy</a> requested changes <time datetime=2026-03-03>3 March</time></div>"
    + post("cy", 4, "<p>Bend the rim.</p>")
    + f"</div>{FOOTER}"
)


@pytest.mark.parametrize(
    "part", ["Closed", "/bo) 2 March\n\n+1", "requested changes", "/cy) 4 March\n\nBend the rim."]
)
def test_a_thread_keeps_once(part):
    assert read(THREAD).content.count(part) == 1


@pytest.mark.parametrize("part", ["Copy link", ".png"])
def test_a_thread_has_no(part):
    assert part not in read(THREAD).content


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<table><tr><th>A<th>B<tr><td><svg><title>Yes</title></svg><td><i class='icon-cross'></i></table>",
            "| Yes | ✗ |",
        ),
        ("<div><button><span>GET</span> <span>/berths</span></button></div>", "GET /berths"),
        (
            "<table><tr><td>Tide<td><pre>dock tide</pre><tr><td>Bill<td><pre>dock bill</pre></table>",
            "| Tide | `dock tide` |",
        ),
        (
            "<mjx-container><mjx-math><mjx-msubsup><mjx-mi><mjx-c class=mjx-c1D465></mjx-c></mjx-mi><mjx-script>"
            "<mjx-mn><mjx-c class=mjx-c32></mjx-c></mjx-mn><mjx-mi><mjx-c class=mjx-c1D456></mjx-c></mjx-mi></mjx-script></mjx-msubsup></mjx-math></mjx-container>",
            "$x_{i}^{2}$",
        ),
        (
            "<mjx-container><svg><g data-mml-node=mfrac><g data-mml-node=mn><use data-c=31></use></g><g data-mml-node=mi><use data-c=1D45B></use></g></g></svg></mjx-container>",
            r"$\frac{1}{n}$",
        ),
    ],
    ids=["icons", "button", "no-header", "glyph-classes", "glyph-drawing"],
)
def test_content_that_is_not_plain_text(html, expected):
    assert expected in markdown(html)


@pytest.mark.parametrize(
    "panel",
    [
        "<p>Käytämme evästeitä PANEL.</p><button>Hyväksy kaikki</button>",
        "<p>当サイトはクッキーを使用します PANEL</p><div><button>同意する</button></div>",
        "<p>Rydym yn defnyddio cookies PANEL. <a href=/privacy>Polisi</a></p><button>Derbyn</button><button>Gwrthod</button>",
    ],
)
def test_a_consent_panel_goes_whatever_its_names_and_language(panel):
    html = f"<h1>Kettle</h1>{TEXT}<div class=q7><div class=z2>{panel}</div></div>"
    assert "PANEL" not in markdown(html, "remove_consent_popups=true")


def test_a_recipe_for_cookies_is_no_consent_panel():
    assert "Bake" in markdown(
        "<h1>Oat biscuits</h1><div><p>Bake the cookies.</p><button>Save</button><button>Print</button></div>"
    )


@pytest.mark.parametrize(
    ("markup", "following"),
    [
        ("<link rel=next href='?page=2'>", "a.html?page=2"),
        ("<div class=pager><b class=current>1</b> <a href=b.html>2</a></div>", "b.html"),
        ("<div class=pagination><a href=/docs/guide/page/2>Next ›</a></div>", "page/2"),
        ("<link rel=next href=chapter-3.html>", None),
        ("<div class=pagination><a rel=next href=/another-story>Next post</a></div>", None),
    ],
)
def test_the_next_page_but_not_the_next_chapter(markup, following):
    page = read(f"<title>Kettle</title>{markup if 'link' in markup else ''}<h1>Kettle</h1>{TEXT}{markup}")
    url = following and f"https://h.example/docs/guide/{following}"
    assert page.metadata["next_url"] == url
    assert url is None or f"({url})" in page.content


@pytest.mark.parametrize(
    ("markup", "author", "published"),
    [
        ("<p class=byline>By Ana Ruiz | March 3, 2026</p>", "Ana Ruiz", "2026-03-03"),
        (
            "<span itemprop=author><b itemprop=name>Ana Ruiz</b></span><time datetime=2026-03-03T10:00Z>Today</time>",
            "Ana Ruiz",
            "2026-03-03T10:00Z",
        ),
        ("<a href=/author/ana>Ana Ruiz</a> <span class=date>3. März 2026</span>", "Ana Ruiz", "2026-03-03"),
        ("<span class=date>03/04/2026</span>", None, None),
        ("<p>Updated <time datetime=2026-03-03>3 March</time></p>", None, None),
        (
            "<div class=comments><a class=author>Bo</a> <time datetime=2026-03-03>then</time></div>",
            None,
            None,
        ),
    ],
)
def test_bylines(markup, author, published):
    metadata = read(f"<article><h1>Kettle</h1>{markup}{TEXT}</article>").metadata
    assert metadata["author"] == author
    assert metadata["published"] == published


def test_the_title_falls_back_to_the_first_heading():
    assert read(f"<h2>Kettle</h2>{TEXT}").metadata["title"] == "Kettle"
