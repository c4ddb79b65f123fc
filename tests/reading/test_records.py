import json

import pytest

from aget.errors import AgetError
from aget.reading.fields.command import ExtractJob, extract_fields
from support.sessions import save_session

MENU = "<nav><ul>" + "".join(f'<li><a href="/c/{n}">Category {n}</a></li>' for n in range(20)) + "</ul></nav>"


def card(name, price=""):
    return f'<div class="card"><a href="/p/{name}"><img src="/{name}.jpg" alt=""></a><h3><a href="/p/{name}">The {name}</a></h3>{price}</div>'


SHOP = (
    f"<title>Shop</title>{MENU}<main><h1>Kitchen</h1><div class=row>"
    + card("kettle", "<p class=price><del>$30.00</del> $24.00</p><p>Save $6.00</p>")
    + card("pot")
    + "</div><div class=row>"
    + card("pan", "<p class=price>$9.50</p>")
    + card("lid", "<p>Shipping $2.00</p><p class=price>$4.00</p>")
    + "</div></main>"
)


def values(*fields, **given):
    job = ExtractJob(artifact="last", inline_fields=tuple(map(json.dumps, fields)), **given)
    return extract_fields(job).data["records"][0]["values"]


def selector(name, css, **more):
    return {"name": name, "type": "selector", "selector": css, **more}


def test_each_card_is_one_record_across_the_rows_of_a_grid(aget, site):
    site["/"] = SHOP
    aget("get", site())
    found = aget.data("extract", "--artifact", "last", "--field", "records")["records"][0]["values"][
        "records"
    ]
    assert [(r["title"], r["url"], r["price"], r["former_price"]) for r in found] == [
        ("The kettle", site("/p/kettle"), "$24.00", "$30.00"),
        ("The pot", site("/p/pot"), None, None),
        ("The pan", site("/p/pan"), "$9.50", None),
        ("The lid", site("/p/lid"), "$4.00", None),
    ]
    assert found[0]["image"] == site("/kettle.jpg")


def test_a_private_list_has_records_and_an_article_has_none(aget, site):
    save_session(site, cookie="a")
    rows = (
        f'<li><a href="/i/{n}">Crash number {n}</a> opened by Ann on the third of May</li>' for n in range(4)
    )
    site["/"], site["/a"] = (
        f"<main><h1>Issues</h1><ul>{''.join(rows)}</ul></main>",
        f"{MENU}<h1>Tea</h1><p>Brew it.</p>",
    )
    aget("get", site(), "--session", "work")
    found = values(field=("records",), allow_private_content=True)["records"]
    assert [record["title"] for record in found] == [f"Crash number {n}" for n in range(4)]
    aget("get", site("/a"))
    assert values(field=("records",)) == {"records": []}


def test_the_rows_of_an_application_are_records_named_by_their_subject(aget, site):
    rows = (
        f'<tr class="{state}"><td><input type=checkbox></td><td class=id><a href="#/issues/{n}">{n}</a></td>'
        f'<td class=status>New</td><td class=subject><a href="#/issues/{n}">Fix step {n}</a></td>'
        f'<td class=assigned><a href="#/users/{n % 2}">Dana Weiss</a></td></tr>'
        for n, state in enumerate(["unread", "", "overdue odd", "", "unread"])
    )
    site["/"] = f"{MENU}<h2>Issues</h2><table><tr><th>#<th>Subject</tr>{''.join(rows)}</table>"
    aget("get", site())
    assert [(record["title"], record["url"]) for record in values(field=("records",))["records"]] == [
        (f"Fix step {n}", site(f"/#/issues/{n}")) for n in range(5)
    ]


def test_fields_of_a_field_keep_a_missing_value_in_its_place(aget):
    aget("get", f"raw:{SHOP}")
    inner = [selector("name", "h3"), selector("price", ".price")]
    assert values(selector("items", ".card", multiple=True, fields=inner))["items"][1:3] == [
        {"name": "The pot", "price": None},
        {"name": "The pan", "price": "$9.50"},
    ]
    with pytest.raises(AgetError, match="type selector"):
        values(selector("items", ".card", fields=[{"name": "t", "type": "tables"}]))


def test_json_ld_and_microdata_come_in_one_form(aget, site):
    site["/"] = (
        '<script type="application/ld+json">{"@context": "x", "@graph": [{"@type": "Event", "n": NaN}]}</script>'
        '<script type="application/ld+json">{broken</script>'
        '<div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Kettle</h1><img itemprop=image src=a.jpg>'
        '<img itemprop=image src=b.jpg><p itemprop=offers itemscope itemtype="http://schema.org/Offer">'
        '<span itemprop=price content="24.00">$24</span></p></div>'
    )
    aget("get", site())
    assert values(field=("structured",))["structured"] == [
        {"@type": "Event", "n": "NaN"},
        {
            "@type": "Product",
            "name": "Kettle",
            "image": [site("/a.jpg"), site("/b.jpg")],
            "offers": {"@type": "Offer", "price": "24.00"},
        },
    ]
