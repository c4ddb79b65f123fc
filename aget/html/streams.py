"""Puts content where a browser would show it: React's streamed segments, and declarative shadow roots."""

from lxml import etree

from aget.extraction.patterns import lazy

_PENDING = (b"<!--$?-->", b'<template id="P:')
_COMPLETION = lazy(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_BOUNDARY_DEPTH = {"$": 1, "$?": 1, "$!": 1, "$~": 1, "/$": -1}


def is_streamed(html: bytes) -> bool:
    return any(mark in html for mark in _PENDING)


def place_segments(root: etree._Element, html: str) -> None:
    """Needs the tree's comments, which mark where each placeholder ends, and removes them."""
    by_id = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
    for kind, first, second in _COMPLETION.findall(html):
        slot_id, segment_id = (second, first) if kind == "S" else (first, second)
        slot, segment = by_id.pop(slot_id, None), by_id.pop(segment_id, None)
        if slot is None or segment is None or slot is segment or segment in slot.iterancestors():
            continue
        if kind != "S":
            _drop_fallback(slot)
        slot.tag, slot.text = "aget-slot", segment.text
        slot[:], segment.text = list(segment), None
    etree.strip_tags(root, "aget-slot", etree.Comment)


def _drop_fallback(slot: etree._Element) -> None:
    depth = 1
    fallback: list[etree._Element] = []
    for sibling in slot.itersiblings():
        if isinstance(sibling, etree._Comment):
            depth += _BOUNDARY_DEPTH.get(sibling.text or "", 0)
        if depth == 0 and (parent := slot.getparent()) is not None:
            slot.tail = None
            for element in fallback:
                parent.remove(element)
            return
        fallback.append(sibling)


def open_shadow_roots(root: etree._Element) -> None:
    """Inner roots come first, so that each slot is filled by its own host."""
    templates = list(root.iter("template"))
    for template in reversed(templates):
        host = template.getparent()
        if host is not None and (template.get("shadowrootmode") or template.get("shadowroot")):
            template.tag = "aget-slot"
            host.set("data-aget-shadow", "")
            _fill_slots(host, template)
    if templates:
        etree.strip_tags(root, "aget-slot")


def _fill_slots(host: etree._Element, shadow: etree._Element) -> None:
    """Children that no slot takes stay where they are, as a script may add their slot."""
    slots = {slot.get("name", ""): slot for slot in reversed(list(shadow.iter("slot")))}
    given: dict[str, list[etree._Element]] = {}

    def give_text(text: str | None) -> None:
        if text and (text.strip() or "" in given):
            given.setdefault("", []).append(holder := etree.Element("aget-slot"))
            holder.text = text

    if "" in slots:
        give_text(host.text)
        host.text = None
    for child in list(host):
        if child is not shadow and (name := child.get("slot", "")) in slots:
            given.setdefault(name, []).append(child)
        if "" in slots:
            give_text(child.tail)
            child.tail = None
    for slot in list(shadow.iter("slot")):
        slot.tag = "aget-slot"
    for name, nodes in given.items():
        slots[name].text, slots[name][:] = None, nodes
