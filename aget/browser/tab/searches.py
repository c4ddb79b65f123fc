"""Tells the forms that only look something up. GET alone does not show that."""

import re
from typing import Any

from aget.html import verbs

_TOKEN = re.compile(
    r"csrf|xsrf|authenticity_token|verificationtoken|^_token$|nonce$|^_method$", re.IGNORECASE
)
_NO_INPUTS = ("hidden", "submit", "button", "reset", "image")
_QUERY_NAMES = ("q", "s", "k", "kw", "wd", "term")
_CHOICE = re.compile("select|radio|checkbox|date|month|range")


def is_search(form: Any) -> bool:
    """Takes what scripts/form.js gives."""
    if (form["method"] or "").lower() == "post":
        return False
    if any(kind == "file" or _TOKEN.search(name) for kind, name, _ in form["fields"]):
        return False
    name_of_address = "" if form["isHere"] else form["path"].rstrip("/").rpartition("/")[2]
    purpose = f"{name_of_address} {form['label']}"
    if verbs.commits(purpose):
        return False
    inputs = [field for field in form["fields"] if field[0] not in _NO_INPUTS]
    if form["isMarked"] or any(name.lower() in _QUERY_NAMES for _, name, _ in inputs):
        return True
    if not inputs or any(kind == "textarea" for kind, _, _ in inputs):
        return False
    if verbs.looks_up(" ".join([purpose, form["signs"], *(signs for _, _, signs in inputs)])):
        return True
    # Choices that load the same page again pick a view of it. A form with no address is left to a script.
    loads_page = form["isHere"] and (form["method"] is not None or (form["action"] or "#")[0] != "#")
    return bool(loads_page) and all(_CHOICE.search(kind) for kind, _, _ in inputs)
