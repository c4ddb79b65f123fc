"""Leaves each code block as a `pre` of plain text, with its language and without line numbers."""

import itertools

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.cleanup import code_rows, diff_signs, spacing
from aget.html.model.page import PageModel
from aget.html.tree import Element

LANGUAGE = "aget-language"
# How far above a block its wrappers may name the language.
MAX_WRAPPERS = 4

_GUTTER_CLASSES = (
    "linenos lineno linenodiv line-number line-num linenumber lnt ln gutter rouge-gutter line-numbers-rows "
    "line-numbers-wrapper hljs-ln-numbers blob-num code-line-number react-syntax-highlighter-line-number "
    "crayon-nums cm-gutters CodeMirror-gutter-wrapper line-numbers"
).split()
_BESIDE = {("user-select", "none"), ("float", "left"), ("position", "absolute"), ("display", "table-cell")}
_BLOCK_CLASSES = ("CodeMirror-code", "fragment", "w3-code")
_LANGUAGE_CLASS = lazy(
    r"(?:^|\s)(?:(?:language|lang|highlight-source|highlight-text|highlight|src|sp)-|brush:\s*|sourceCode\s+)([\w+#.-]+)"
)
_LANGUAGE_NAME = lazy(r"[\w+#.-]{1,30}")
_BARE_LANGUAGES = frozenset(
    "bash c cpp csharp css go haskell html java javascript js json kotlin perl php python r ruby rust scala "
    "sh shell sql swift toml ts typescript xml yaml".split()
)
_NO_LANGUAGE = frozenset("default none text plain plaintext txt nohighlight undefined auto wrapper".split())


def flatten_blocks(page: PageModel) -> None:
    code_rows.fence_rows(page)
    spacing.restate(page)
    _remove_line_numbers(page)
    for element in _unmarked_blocks(page):
        element.tag = "pre"
    for element in page.chosen:
        for block in element.iterancestors("pre"):
            block.tag, element.tag = "div", "pre"
    diff_signs.mark_lines(page)
    labels = []
    for block in tree.outermost(page.body, "pre"):
        language, text, names = _language(block), spacing.block_text(block), dict(block.attrib)
        own_language = language
        if diff_signs.has_marks(text):
            diff = diff_signs.with_signs(text)
            language, text = ("diff", diff) if diff else (language, diff_signs.without_marks(text))
        block.clear(keep_tail=True)
        block.text = text.replace("\xa0\n", "\n").replace("\xa0", " ")
        for name in ("class", "id"):
            block.set(name, names.get(name, ""))
        block.set(LANGUAGE, language)
        label = block.getprevious()
        is_bare = label is not None and label.tag in ("span", "div") and not len(label)
        if (
            label is not None
            and is_bare
            and own_language
            and (label.text or "").strip().lower() == own_language
        ):
            labels.append(label)
    page.remove(labels)  # The fence names the language.


def _remove_line_numbers(page: PageModel) -> None:
    gutters = [e for e in page.of_class(_GUTTER_CLASSES) if _is_gutter(e)]
    gutters += _styled_numbers(page)
    for row in page.body.iter("tr"):
        if len(row) == 2 and _counts_lines(row[0]) and row[1].find(".//pre") is not None:
            gutters.append(row[0])
    tables = dict.fromkeys(next(cell.iterancestors("table"), None) for cell in gutters if cell.tag == "td")
    for line in (gutter.getparent() for gutter in gutters):
        if line is not None and line.tag in ("div", "p"):
            line.set("data-line", "")  # It stays a line if its number was all that it held.
    page.remove(gutters)
    for table in tables:
        if table is not None and next(table.iterancestors("pre"), None) is None:
            blocks = list(table.iter("pre"))
            # One block in one cell, or else a row for each line.
            for part in table.iter("table", "tbody", "tr", "td"):
                part.tag = "div"
            table.tag = "div" if len(blocks) == 1 else "pre"


def _styled_numbers(page: PageModel) -> list[Element]:
    """Line numbers with no telling class still stand beside the code, or out of what a reader copies."""
    blocks = (block for block in page.body.iter("pre") if tree.text_of(block).lstrip()[:1].isdecimal())
    parts = (part for block in blocks for part in block.iter("span", "div", "a"))
    numbers = {part for part in parts if "".join(tree.text_of(part).split()).isdecimal()}
    styles = page.styles.of(numbers, "user-select", "float", "position", "display")
    return [
        number
        for number in numbers
        if "select-none" in tree.classes(number) or not _BESIDE.isdisjoint(styles.get(number, {}).items())
    ]


def _is_gutter(element: Element) -> bool:
    if element.tag in ("pre", "code") or tree.text_of(element).strip("0123456789.:| \t\r\n\xa0"):
        return False
    if element.tag == "td":
        neighbour = element.getnext()
        return neighbour is not None and (
            "code" in neighbour.get("class", "") or next(neighbour.iter("pre", "code"), None) is not None
        )
    return any(
        a.tag in ("pre", "code") or "code" in a.get("class", "") or "language-" in a.get("class", "")
        for a in itertools.islice(element.iterancestors(), MAX_WRAPPERS)
    )


def _counts_lines(cell: Element) -> bool:
    numbers = tree.text_of(cell).split() if cell.find(".//pre") is not None else []
    if len(numbers) < 2 or not (numbers[0].isdecimal() and len(numbers[0]) < 9):
        return False
    return numbers == [str(int(numbers[0]) + offset) for offset in range(len(numbers))]


def _unmarked_blocks(page: PageModel) -> list[Element]:
    """Code blocks that are not a `pre`."""
    found = list(page.of_tag("xmp", "listing", "plaintext"))
    found += [e for e in page.of_class(_BLOCK_CLASSES) if e.tag == "div" and _is_code_box(e)]
    for code in page.of_tag("code"):
        is_alone = not (code.tail or "").strip() and tree.parent_tag(code) in ("div", "figure")
        if is_alone and "\n" in spacing.block_text(code).strip():
            found.append(code)
    return found


def _is_code_box(element: Element) -> bool:
    # Doxygen's "fragment" is also a common name for other things.
    return "fragment" not in tree.classes(element) or (
        len(element) > 0 and "line" in tree.classes(element[0])
    )


def _language(block: Element) -> str:
    inner = itertools.islice(block.iter("code"), 1)
    wrappers = itertools.takewhile(
        lambda e: e.tag in ("div", "figure"), itertools.islice(block.iterancestors(), MAX_WRAPPERS)
    )
    for element in (*inner, block, *wrappers):
        class_list = element.get("class", "")
        names = [element.get("data-language"), element.get("data-lang"), *_LANGUAGE_CLASS.findall(class_list)]
        names += [name for name in (*class_list.split(), element.get("lang")) if name in _BARE_LANGUAGES]
        for name in names:
            if name and _LANGUAGE_NAME.fullmatch(name):
                return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""
