import pytest

from aget.errors import AgetError
from support.markdown import markdown

LINKS = "<a href='/in'>in</a> <a href='https://www.x.com/'>out</a> <a href='#f'>here</a>"
IN, OUT = "[in](https://h.example/in)", "[out](https://www.x.com/)"
HERE = "[here](https://h.example/docs/guide/a.html#f)"
TABLE = "<table><tr><th colspan=2>A<tr><td>1<td>2</table>"


@pytest.mark.parametrize(
    ("option", "html", "expected"),
    [
        ("css_selector=p", "<div>a</div><p>b</p>", "b"),
        ("target_elements=h2, p", "<h2>a</h2>b<p>c</p>", "## a\n\nc"),
        ("excluded_selector=.x", "<p class=x>a<p>b", "b"),
        ("excluded_tags=H2, nav", "<h2>a</h2><nav>b</nav>c", "c"),
        ("word_count_threshold=2", "<p>a<p>b c", "b c"),
        ("base_url=https://o.example/d/", "<base href=/b/><a href=e>e</a>", "[e](https://o.example/d/e)"),
        ("only_text=on", "<p><b>a</b> <code>b</code>", "a b"),
        ("remove_overlay_elements=no", "<div class=modal>a</div>", "a"),
        ("remove_overlay_elements=yes", "<div role=dialog>a</div>b", "b"),
        ("remove_consent_popups=1", "<div class=cookie-banner>a</div>b", "b"),
        ("remove_forms=true", "<form>a</form>b", "b"),
        ("exclude_all_images=true", "<img src=a alt=a>b", "b"),
        ("exclude_external_images=true", "<img src=//o.example/a><img src=/b>", "![](https://h.example/b)"),
        ("exclude_external_links=true", LINKS, f"{IN} out {HERE}"),
        ("exclude_internal_links=true", LINKS, f"in {OUT} here"),
        ("exclude_domains=X.com", LINKS, f"{IN} out {HERE}"),
        ("exclude_social_media_links=true", LINKS, f"{IN} out {HERE}"),
        ("exclude_social_media_domains=x.com", LINKS, f"{IN} out {HERE}"),
        ("ignore_links=true", LINKS, "in out here"),
        ("ignore_anchors=true", LINKS, "in out here"),
        ("skip_internal_links=true", LINKS, f"{IN} {OUT} here"),
        ("ignore_images=true", "<img src=a alt=a>b", "b"),
        ("images_to_alt=true", "<img src=a alt=a>b", "a b"),
        ("default_image_alt=pic", "<img src=/a>", "![pic](https://h.example/a)"),
        ("ignore_tables=true", TABLE, "A  \n1 2"),
        (
            "bypass_tables=true",
            TABLE,
            '<table><tr><th colspan="2">A</th></tr><tr><td>1</td><td>2</td></tr></table>',
        ),
        ("ignore_emphasis=true", "<b>a</b>", "a"),
        ("ul_item_mark=*", "<ul><li>a</ul>", "* a"),
        ("body_width=5", "<p>aa bb - <code>c d</code><br>e", "aa bb\n\\-\n`c d`  \ne"),
    ],
)
def test_each_key_has_its_effect(option, html, expected):
    assert markdown(html) != expected
    assert markdown(html, option) == expected


def test_html_keys():
    html = "<div><p lang=de data-a=1 style=x>a</p></div>"
    options = ("keep_attrs=lang", "keep_data_attributes=yes", "prettiify=yes")
    assert markdown(html, *options, content_format="html") == '<div>\n  <p lang="de" data-a="1">a</p>\n</div>'


def test_agets_own_marks_are_not_data_attributes():
    html = "<div data-a=1><template shadowrootmode=open><p>a</p></template></div>"
    assert (
        markdown(html, "keep_data_attributes=yes", content_format="html") == '<div data-a="1"><p>a</p></div>'
    )


def test_lists_accumulate():
    assert markdown("<h2>a</h2><h3>b</h3>c", "excluded_tags=h2", "excluded_tags=h3") == "c"


def test_a_run_that_stored_a_removed_key_still_resumes_and_gives_its_fields(aget, tmp_path):
    out = tmp_path / "out"
    aget("batch", "raw:<h1>Kept</h1>", "--backend-option", "aget.only_text=on", "--output-dir", out)
    for path in (out / "journal.jsonl", out / "items/000000/metadata.json"):
        text = path.read_text()
        assert "aget.only_text" in text
        path.write_text(text.replace("aget.only_text", "aget.pad_tables"))
    assert "Kept" in aget("extract", "--manifest", out, "--field", "headings").stdout
    assert aget.data("batch", "--resume", out)["summary"]["succeeded"] == 1


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("ignore_link=true", "'ignore_links'"),
        ("pad_tables=on", "no backend option 'pad_tables'. Leave it out"),
        ("only_text=maybe", "only_text"),
        ("user_agent=a\nb", "user_agent"),
    ],
)
def test_bad_keys_and_values_are_named(option, named):
    with pytest.raises(AgetError, match=named) as caught:
        markdown("a", option)
    assert caught.value.code == "extraction_failed"


def test_the_command_line_sends_the_user_agent_and_refuses_other_forms(aget, site):
    site["/"] = "<p>Hello"
    data = aget.data("get", site(), "--backend-option", "aget.user_agent=reader/1")
    assert site.seen[0].headers["User-Agent"] == "reader/1"
    assert data["output_options"]["backend_options"] == {"aget.user_agent": "reader/1"}
    assert aget.error("get", site(), "--backend-option", "user_agent=x", code=2)["code"] == "usage_error"
