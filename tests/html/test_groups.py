from aget.html import tree
from aget.html.model.page import PageModel


def records(markup):
    """The ids of the members of each group of whole records."""
    groups = PageModel(tree.parse(f"<body>{markup}")).groups
    found = ("".join(e.get("id", "") for e in group.members) for group in groups if not group.is_part)
    return [ids for ids in found if ids]


def card(name, classes="card", inside=""):
    return f'<div class="{classes}" id={name}><h3 id={name.upper()}><a href=/{name}>茶</a></h3>{inside}</div>'


def test_the_rows_of_a_grid_are_one_group_and_its_headings_are_none():
    rows = [card("a", "odd card") + card("b", "post-7 card"), card("c")]
    assert records("".join(f"<div class=row>{row}</div>" for row in rows)) == ["abc"]


def test_like_cards_in_another_place_are_another_group():
    assert records(f"<main>{card('a')}{card('b')}</main><aside>{card('c')}{card('d')}</aside>") == [
        "ab",
        "cd",
    ]


def test_a_state_does_not_set_an_item_apart_but_other_parts_do():
    items = "<li id=a class=unread><b>1</b><li id=b><b>2</b><li id=c class=advert><img><li id=d><b>3</b>"
    assert records(f"<ul>{items}</ul>") == ["abd"]


def test_replies_are_members_in_page_order():
    replies = f"<div class=replies>{card('b', inside=card('c'))}</div>"
    assert records(card("a", inside=replies) + card("d")) == ["abcd"]


def test_the_columns_of_a_layout_are_not_the_cards_in_them():
    grid = f"<p>Mugs</p><div class=row>{card('a', 'col')}{card('b', 'col')}</div>"
    assert records(f"<div class=col id=x>{grid}</div><div class=col id=y>{grid[:11]}</div>") == ["xy", "ab"]


def test_a_part_of_a_record_knows_its_group():
    page = PageModel(tree.parse(f"<body><h1 id=top>Tea</h1>{card('a')}{card('b')}"))
    assert page.groups.around(page.by_id["B"]).members == [page.by_id["a"], page.by_id["b"]]
    assert page.groups.of(page.by_id["B"]) is None
    assert page.groups.around(page.by_id["top"]) is None
