"""One pass over a page, so that each stage can look elements up instead of searching for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from aget.html import tree
from aget.html.cleanup import styles
from aget.html.tree import Element


def containing(parts: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that hold one of the parts, in any case. One look at them all rules out most parts."""
    everything = " ".join(names).lower()
    found = {name: None for part in parts if part in everything for name in names if part in name.lower()}
    return list(found)


class Survey:
    def __init__(self, root: Element, chosen: Iterable[Element]) -> None:
        self.root = root
        self.body = tree.body_of(root)
        self.stylesheet = "\n".join(
            style.text or ""
            for style in root.iter("style")
            if style.get("media", "all") in ("all", "screen") and tree.parent_tag(style) != "noscript"
        )
        self.chosen = set(chosen)
        self.protected = tree.with_ancestors([self.body, *self.chosen])
        self.by_id: dict[str, Element] = {}
        self.by_class: defaultdict[str, list[Element]] = defaultdict(list)
        self.by_attribute: defaultdict[str, list[Element]] = defaultdict(list)
        by_class_list: defaultdict[str, list[Element]] = defaultdict(list)
        for element in self.body.iterdescendants():
            for name in element.keys():  # noqa: SIM118
                if name == "class":
                    by_class_list[element.get(name, "")].append(element)
                elif name == "id":
                    self.by_id.setdefault(element.get(name, ""), element)
                else:
                    self.by_attribute[name].append(element)
        for class_list, elements in by_class_list.items():
            for name in class_list.split():
                self.by_class[name] += elements

    @cached_property
    def hiding_rules(self) -> list[styles.HidingRule]:
        used = {*map(".".__add__, self.by_class), *map("#".__add__, self.by_id)}
        return styles.hiding_rules(self.stylesheet, used)

    def of_class(self, names: Iterable[str]) -> list[Element]:
        return [element for name in names for element in self.by_class.get(name, ())]

    def having(self, *attributes: str) -> list[Element]:
        return [element for name in attributes for element in self.by_attribute.get(name, ())]

    def of_role(self, *roles: str) -> list[Element]:
        return [element for element in self.having("role") if element.get("role") in roles]

    def remove(self, elements: Iterable[Element]) -> None:
        tree.remove(self.root, [element for element in elements if element not in self.protected])
