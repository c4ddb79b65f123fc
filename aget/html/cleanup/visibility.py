"""Says what is hidden in a page as it was sent, for all that reads the page without cleaning it up."""

from copy import deepcopy

from aget.html import tree
from aget.html.cleanup import formulas, hidden, overlays, tabs
from aget.html.cleanup.survey import Survey
from aget.html.tree import Element
from aget.jobs.backend import BackendOptions

_NEVER_SHOWN = ("script", "style", "template", "noembed", "noframes", "datalist", "rp", "desc")


class PageVisibility:
    def __init__(self, page: Survey, options: BackendOptions) -> None:
        panels = {panel for box in tabs.find_panels(page) for panel in box}
        found = [e for e in hidden.find(page) if e not in panels and not formulas.is_formula_part(e)]
        found += overlays.find_modals(page) if options.remove_overlay_elements else []
        found += [*page.root.iter(*_NEVER_SHOWN), *page.body.iter("title")]
        self.hiding = set(found)
        """The elements that hide themselves and all that is in them."""
        self._holding = tree.with_ancestors(found)
        self._hidden: set[Element] = set()
        for element in found:
            if element not in self._hidden:
                self._hidden.update(element.iter())

    def is_hidden(self, element: Element) -> bool:
        return element in self._hidden

    def shown(self, element: Element) -> Element:
        """The element without the hidden ones inside it. It is a copy if there are any."""
        if element not in self._holding:
            return element
        copy = deepcopy(element)
        pairs = zip(element.iterdescendants(), copy.iterdescendants(), strict=True)
        tree.remove(copy, [twin for original, twin in pairs if original in self.hiding])
        return copy

    def line_of(self, element: Element) -> str:
        return tree.line_of(self.shown(element))
