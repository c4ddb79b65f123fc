"""The values in a form's fields. They are left out unless asked for, since a user may have typed them."""

from aget.html import tree
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.tree import Element

# The browser puts this in the place of a value.
FILLED_IN_BROWSER = "data-aget-filled"
# A search box or a quantity alone is no record.
MIN_FILLED = 2
LEFT_OUT = "The values in this page's form were left out. --backend-option aget.form_values=true gives them."

_TEXT_TYPES = "text email tel url number date time datetime-local month week".split()
_SECRET_HINTS = ("password", "one-time-code", "cc-")


def holds_a_record(page: PageModel) -> bool:
    filled = [
        field
        for field in page.body.iter("input")
        if _holds_text(field)
        and (field.get("value", "").strip("0 ") or field.get(FILLED_IN_BROWSER) is not None)
        and page.landmarks.around(field, *landmarks.FRAME) is None
    ]
    if len(filled) < MIN_FILLED:
        return False
    labelled = {label.get("for") for label in page.body.iter("label")} - {None}
    return sum(f.get("id") in labelled or tree.parent_tag(f) == "label" for f in filled) >= MIN_FILLED


def spell_out_values(page: PageModel) -> None:
    for field in list(page.body.iter("input", "select", "textarea")):
        if value := _shown_value(field):
            field.tag, field.text, field[:] = "span", f" {value} ", []


def _shown_value(field: Element) -> str:
    if field.tag == "select":
        options = list(field.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        usual = options[:1] if field.get("multiple") is None else []
        return ", ".join(map(tree.line_of, chosen or usual))
    if field.tag == "textarea":  # One of several lines becomes a block of code.
        return "" if "\n" in (text := (field.text or "").strip()) else text
    if field.get("type", "").lower() in ("checkbox", "radio"):
        return "[ ]" if field.get("checked") is None else "[x]"
    return field.get("value", "").strip() if _holds_text(field) else ""


def _holds_text(field: Element) -> bool:
    hint = field.get("autocomplete", "").lower()
    return field.get("type", "text").lower() in _TEXT_TYPES and not any(s in hint for s in _SECRET_HINTS)
