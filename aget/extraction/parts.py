"""Which part of a page's tree is its content: what the user's selectors keep, or else the main content."""

from collections.abc import Sequence

from aget.extraction import cleanup, filters, main_content, tree
from aget.extraction.links import Resolver
from aget.extraction.main_content.claims import read_claims
from aget.extraction.tree import Element
from aget.jobs.content import ContentOptions


class PageParts:
    """Making one removes what the options exclude."""

    def __init__(self, root: Element, resolve: Resolver, options: ContentOptions) -> None:
        self._root, self._resolve, self._options = root, resolve, options
        self.warnings: list[str] = []
        backend = options.backend
        selected = self._matches(options.selector or backend.css_selector, [root])
        chosen = self._matches(backend.target_elements, selected or [root]) or selected
        for unwanted in filter(None, (options.exclude_selector, backend.excluded_selector)):
            tree.remove(root, tree.select(root, unwanted))
        filters.remove_unwanted(root, resolve, backend)
        self._is_chosen = bool(chosen)
        self.link_roots = self._left(selected) if selected else [root]
        self.roots = self._left(chosen) if chosen else [tree.body_of(root)]

    def remove_clutter(self, metadata: dict[str, str | None]) -> None:
        backend, claims = self._options.backend, read_claims(self._root, metadata)
        cleanup.prepare(self._root, backend, self.roots if self._is_chosen else ())
        filters.remove_by_host(self._root, self._resolve, backend)  # Lazy images have their addresses now.
        if not self._is_chosen and not self._options.full_page:
            main_content.prune(self.roots[0], claims)

    def _matches(self, css: str | None, scopes: Sequence[Element]) -> list[Element]:
        matches = [match for scope in scopes for match in tree.select(scope, css)] if css else []
        if css and not matches:
            self.warnings.append("Nothing matches --selector, so this is the page's main content.")
        return matches

    def _left(self, elements: list[Element]) -> list[Element]:
        return [
            element for element in elements if element is self._root or self._root in element.iterancestors()
        ]
