"""The parts of a page that its main content leaves out: what a reply says of them, and how they are read."""

from collections.abc import Sequence

from aget.envelope import Json
from aget.extraction.document import OmittedPart
from aget.steps import NextStep

PREFIX = "omitted"
MAX_PARTS_LISTED = 3
MARK = "Left out of the main content"
# A match in them counts this much, since the model took them for clutter.
WEIGHT = 0.6


def describe(parts: Sequence[OmittedPart], tokens_per_byte: float, with_labels: bool = True) -> Json:
    """`data.omitted`. A label is page text, so a private page's reply may have to do without."""
    sizes = [round(len(part.markdown.encode(errors="replace")) * tokens_per_byte) for part in parts]
    listed: list[Json] = [
        {"id": f"{PREFIX}-{number}", "label": part.label if with_labels else "(private)", "tokens": size}
        for number, (part, size) in enumerate(zip(parts, sizes, strict=True), start=1)
        if part.kind == "part"
    ]
    largest = sorted(listed, key=lambda part: part["tokens"], reverse=True)[:MAX_PARTS_LISTED]
    return {"tokens": sum(sizes), "parts": largest}


def step_to_read(described: Json, run_id: str, sensitive: bool, max_tokens: int | None) -> list[NextStep]:
    """Names the largest of the parts that `describe` listed, and says how to read one."""
    if not (largest := described["parts"]):
        return []
    names = ", ".join(f'{part["id"]} "{part["label"]}" ({part["tokens"]} tokens)' for part in largest)
    options = {"section": [largest[0]["id"]], "max_tokens": max_tokens, "allow_private_content": sensitive}
    return [NextStep(f"Left out: {names}. To read one", "read", [run_id], options)]


def appended(text: str, parts: Sequence[OmittedPart]) -> str:
    """The content, and then each part as one section, under a heading that says what it is."""
    from aget.extraction import literal

    sections = (f"# {MARK}: {literal.text(part.label)}\n\n{part.markdown}" for part in parts)
    return "\n\n".join([text, *sections])


def searched(text: str, parts: Sequence[OmittedPart], query: str) -> str:
    """As `appended`. Menus repeat a page's words, so they count only for what stands nowhere else."""
    from aget.reading import matches, outline
    from aget.reading.search import terms

    # Navigation comes last, so the others keep their numbers.
    rest = appended(text, [part for part in parts if part.kind != "navigation"])
    menus = "\n".join(part.markdown for part in parts if part.kind == "navigation")
    in_menus, in_rest = (outline.without_link_targets(each).lower() for each in (menus, rest))
    is_needed = any(word in in_menus and word not in in_rest for word in terms.keywords(query)) or (
        matches.exact(menus, query) and not matches.exact(rest, query)
    )
    return appended(text, parts) if is_needed else rest
