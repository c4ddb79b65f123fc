"""One pass over a page, so that each stage can look elements up instead of searching for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from aget.html import tree
from aget.html.tree import Element


def containing(parts: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that hold one of the parts, in any case. One look at them all rules out most parts."""
    everything = " ".join(names).lower()
    found = {name: None for part in parts if part in everything for name in names if part in name.lower()}
    return list(found)


class NodeIndex:
    """The body's elements in page order, and by class, id and attribute."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.body = tree.body_of(root)
        self.read_nodes()

    def read_nodes(self) -> None:
        self.nodes = list(self.body.iterdescendants())
        self.by_id: dict[str, Element] = {}
        self.by_class: defaultdict[str, list[Element]] = defaultdict(list)
        self.by_attribute: defaultdict[str, list[Element]] = defaultdict(list)
        by_class_list: defaultdict[str, list[Element]] = defaultdict(list)
        for element in self.nodes:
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

    def named(self, name: str) -> list[Element]:
        """By `.class` or `#id`, the root and the body included."""
        return self._by_name.get(name, [])

    def has_name(self, name: str) -> bool:
        return name in self._by_name

    @cached_property
    def _by_name(self) -> dict[str, list[Element]]:
        found = {f".{name}": elements for name, elements in self.by_class.items()}
        found |= {f"#{name}": [element] for name, element in self.by_id.items()}
        for top in (self.root, self.body):
            for name in (*map(".".__add__, tree.classes(top)), f"#{top.get('id')}"):
                found[name] = [top, *found.get(name, ())]
        return found

    def of_class(self, names: Iterable[str]) -> list[Element]:
        return [element for name in names for element in self.by_class.get(name, ())]

    def having(self, *attributes: str) -> list[Element]:
        return [element for name in attributes for element in self.by_attribute.get(name, ())]

    def of_role(self, *roles: str) -> list[Element]:
        return [element for element in self.having("role") if element.get("role") in roles]
