import pytest

from aget.html import tree
from aget.html.model.page import PageModel

CASES = [
    ("<nav id=it></nav>", "navigation"),
    ("<div role='Navigation' id=it></div>", "navigation"),
    ("<div role='made-up main' id=it></div>", "main"),
    ("<nav role=presentation id=it></nav>", None),
    ("<footer role=footer id=it></footer>", "contentinfo"),
    ("<div><header id=it></header></div>", "banner"),
    ("<article><div><header id=it></header></div></article>", None),
    ("<div role=main><footer id=it></footer></div>", None),
    ("<section><footer role=contentinfo id=it></footer></section>", "contentinfo"),
    ("<main><aside id=it></aside></main>", "complementary"),
    ("<article><aside id=it></aside></article>", None),
    ("<article><aside aria-label=Related id=it></aside></article>", "complementary"),
    ("<aside role=doc-footnote id=it></aside>", None),
    ("<div role=alertdialog id=it></div>", "dialog"),
    ("<search id=it></search>", "search"),
]


@pytest.mark.parametrize(("markup", "role"), CASES)
def test_a_landmark_is_known_by_its_tag_its_role_and_its_scope(markup, role):
    page = PageModel(tree.parse(f"<body>{markup}"))
    assert page.landmarks.get(page.by_id["it"]) == role


def test_the_innermost_landmark_of_the_wanted_roles_is_found():
    page = PageModel(tree.parse("<body><header id=top><nav id=menu><a id=it>Home</a></nav></header>"))
    link = page.by_id["it"]
    assert page.landmarks.around(link, "banner", "navigation") is page.by_id["menu"]
    assert page.landmarks.around(link, "banner") is page.by_id["top"]
    assert page.landmarks.around(link, "main") is None
