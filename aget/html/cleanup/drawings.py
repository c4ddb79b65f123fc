"""Writes out the words and figures of inline SVG, on one line for each drawing."""

import contextlib
from datetime import date
from itertools import pairwise

from lxml import etree

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

# So many figures at equal steps are an axis, of which only the ends stay.
MIN_TICKS = 5

_NOT_DRAWN = ("defs", "symbol", "clippath", "mask", "pattern", "marker", "metadata", "title", "desc")
_HIDING = (("display", "none"), ("visibility", "hidden"), ("opacity", "0"), ("font-size", "0"))
_TIME = lazy(r"(\d\d?):(\d\d)")
_FIGURE = lazy(r"[$€£¥]?([-−]?\d[\d,]{0,20}(?:\.\d+)?) ?(?:%|[A-Za-z]{1,2})?")


def spell_out(page: PageModel) -> None:
    holders = (list(part.iterancestors("svg")) for part in page.of_tag("text", "foreignobject"))
    for drawing in dict.fromkeys(around[-1] for around in holders if around):
        labels, boxes = _read(page, drawing)
        texts, axes = [], []
        for run in _even_runs(labels):
            if len(run) < MIN_TICKS or page.keeps_all:
                texts += run
            else:
                texts.append(f"{run[0]} to {run[-1]}")
                axes.append(axis := etree.Element("span"))
                axis.text = " · ".join(run)
        drawing.tag = "div" if boxes or len(texts) > 1 else "span"
        drawing.text, drawing[:] = f" {' · '.join(texts)} ", [*boxes, *axes]
        page.set_aside(axes)
        # A script draws a diagram in the place of its source.
        for source in drawing.iterancestors("pre"):
            if len(source) == 1 and source[0] is drawing and not (source.text or "").strip():
                source.tag = "div"


def _read(page: PageModel, drawing: Element) -> tuple[list[str], list[Element]]:
    """The labels, and the pieces of HTML that are more than a label."""
    labels, boxes = [], []
    walk = etree.iterwalk(drawing, events=("start",))
    for _, part in walk:
        is_hidden = part is not drawing and part in page.hiding
        if is_hidden or part.tag in _NOT_DRAWN or any(part.get(name) == value for name, value in _HIDING):
            walk.skip_subtree()
        elif part.tag in ("text", "foreignobject"):
            walk.skip_subtree()
            # A fallback for viewers that cannot draw HTML repeats the label before it.
            if tree.parent_tag(part) == "switch" and part.getprevious() is not None:
                continue
            if next(part.iter("table", "pre", "ul", "ol", *tree.HEADINGS), None) is not None:
                part.tag, part.tail = "div", None
                boxes.append(part)
            elif text := _text(page.shown(part)):
                labels.append(text)
    return labels, boxes


def _text(label: Element) -> str:
    """A `tspan` with a place of its own begins a line."""
    for part in label.iterdescendants():
        if part.tag in ("br", "p", "div") or part.get("x") or part.get("dy"):
            part.text = " " + (part.text or "")
    return tree.line_of(label)


def _even_runs(labels: list[str]) -> list[list[str]]:
    """Cuts the labels wherever their figures stop rising or falling by equal steps."""
    values = list(map(_value, labels))
    steps = [None if a is None or b is None else round(b - a, 6) for a, b in pairwise(values)]
    runs = [labels[:1]]
    for index, (step, label) in enumerate(zip(steps, labels[1:], strict=True)):
        if step and (len(runs[-1]) == 1 or step == steps[index - 1]):
            runs[-1].append(label)
        elif step and len(runs[-1]) < MIN_TICKS:  # The label before may begin an axis.
            runs.append([runs[-1].pop(), label])
        else:
            runs.append([label])
    return runs


def _value(label: str) -> float | None:
    if time := _TIME.fullmatch(label):
        return 60 * int(time[1]) + int(time[2])
    with contextlib.suppress(ValueError):
        if label.count("-") == 2:
            return date.fromisoformat(label).toordinal()
    figure = _FIGURE.fullmatch(label)
    return float(figure[1].replace(",", "").replace("−", "-")) if figure else None
