"""Properties: arbitrary text and code survive HTML to Markdown and back, and nothing crashes."""

from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from aget.html import tree
from support.markdown import markdown, read, render, words

PIECES = [
    *"*_`~[]()<>\\&#|!-+=:.$\"' ",
    "  ",
    "**",
    "1.",
    "a",
    "b",
    "é",
    "注",
    "：",
    "&amp;",
    "```",
    "<b>",
    "a@b.c",
]
tricky = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
any_text = tricky | st.text(st.characters(exclude_categories=("C",)), max_size=20)
HOLDERS = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<blockquote><ol><li>{}</li></ol></blockquote>",
    "<table><tr><th>{}</th><th></th></tr></table>",
]
STYLES = {"b": "b", "strong": "b", "i": "i", "em": "i", "del": "s", "s": "s", "code": "code", "a": "a"}
inline = st.recursive(
    any_text.map(escape) | st.just("<br>") | tricky.map(lambda text: f"<code>{escape(text)}</code>"),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag} href='/x'>{''.join(parts)}</{tag}>",
        st.sampled_from(["b", "i", "del", "a", "span"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=6,
)


def styled(element, styles=frozenset()):
    """Each visible character with the styles that hold over it."""
    styles = styles | {STYLES.get(element.tag)} - {None}
    found = [(character, styles) for character in "".join((element.text or "").split())]
    for child in element:
        found += styled(child, styles)
        found += [(character, styles) for character in "".join((child.tail or "").split())]
    return found


@settings(max_examples=600)
@given(any_text, st.sampled_from(HOLDERS), st.sampled_from([0, 0, 5]))
def test_text_stays_text(text, holder, width):
    assert words(render(markdown(holder.format(escape(text)), f"body_width={width}"))) == " ".join(
        text.split()
    )


@settings(max_examples=600)
@given(st.lists(inline, max_size=4).map("".join), st.sampled_from([HOLDERS[0], HOLDERS[2], HOLDERS[4]]))
def test_inline_markup_keeps_its_reach(html, holder):
    html = holder.format(html)
    found, wanted = styled(render(markdown(html))), styled(tree.body_of(tree.parse(html)))
    # A link that spans paragraphs is written on the first alone.
    ignored = {"a"} if html.count("<br>") > 1 else set()
    assert [(c, styles - ignored) for c, styles in found] == [(c, styles - ignored) for c, styles in wanted]


@settings(max_examples=300)
@given(
    st.lists(st.one_of(any_text, st.just("\t x"), st.just("~~~")), min_size=1, max_size=6),
    st.sampled_from(["{}", "<ol><li>a<ul><li>{}</li></ul></li></ol>", "<blockquote>{}</blockquote>"]),
)
def test_code_keeps_every_character(lines, holder):
    code = "\n".join(["start", *lines, "end"]).replace("\xa0", " ")
    [block] = render(markdown(holder.format(f"<pre>{escape(code)}</pre>"))).cssselect("pre")
    assert block.text_content() == code + "\n"


TAGS = (
    "a b br button caption code dd details dialog div dl dt h1 h2 hr iframe img input li main math mfrac noscript "
    "ol p pre script select source span style sub summary sup svg table tbody td template textarea th thead tr ul"
).split()
ATTRIBUTES = [
    "",
    *"hidden reversed colspan=9999999999 rowspan=0 rowspan=3 start=-4 value=x href=#fn1 href=//[ srcset=, "
    "role=tab role=tabpanel role=doc-footnote type=math/tex data-tex=x id=S:1 id=B:1 {x}=1".split(),
    *(
        f"class={name}"
        for name in "sig math linenos admonition line tabs blocks fragment sr-only katex".split()
    ),
]
soup = st.lists(
    st.builds("<{} {}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
    | st.sampled_from(TAGS).map("</{}>".format)
    | st.sampled_from(["<!--$?-->", "<!--/$-->", '$RC("B:1","S:1")', r"\(x\)", "1\n2", "&#0;", "&#xD800;"])
    | st.text(max_size=5),
    max_size=30,
).map("".join)


@settings(max_examples=600)
@given(
    soup,
    st.sampled_from(["markdown", "markdown", "text", "html"]),
    st.sampled_from([None, None, "td, li, code"]),
)
def test_no_markup_crashes_the_extractor(html, content_format, selector):
    assert "\x01" not in read(html, content_format=content_format, selector=selector).content
