import pytest

from aget.browser.tab.searches import is_search


@pytest.mark.parametrize(
    ("path", "label", "searches"),
    [
        ("/found", "Go", True),
        ("/found", "New search", True),
        ("/found", "Apply filters", True),
        ("/found", "Buscador del sitio", True),
        ("/found", "Save search", False),
        ("/found", "Log out", False),
        ("/found", "Kündigen", False),
        ("/found", "Usuń", False),
        ("/found", "立即删除", False),
        ("/users/deleteAll2/", "Go", False),
        ("/jobs/restart", "Go", False),
    ],
)
def test_a_form_with_a_query_field_is_judged_by_the_verbs_of_links(path, label, searches):
    form = {"method": None, "action": path, "path": path, "isHere": False, "isMarked": False, "signs": ""}
    assert is_search(form | {"label": label, "fields": [["text", "q", "q"]]}) is searches
