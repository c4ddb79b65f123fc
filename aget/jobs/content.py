"""The options that shape a page's content."""

from functools import cached_property
from typing import Any, Literal

from aget.errors import usage_error
from aget.jobs.backend import PREFIX, BackendOptions, split
from aget.jobs.values import flag, option_group


@option_group
class ContentOptions:
    content_format: Literal["markdown", "html", "text", "json"] = "markdown"
    selector: str | None = None
    exclude_selector: str | None = None
    wait_for_selector: str | None = None
    full_page: bool = False
    front_matter: bool = False
    backend_option: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("selector", "exclude_selector", "wait_for_selector"):
            if (selector := getattr(self, name)) is not None:
                check_selector(selector, flag(name))
        if self.front_matter and self.content_format != "markdown":
            raise usage_error("--front-matter is for Markdown.", "Leave out --content-format.")
        try:
            self.backend  # noqa: B018
        except ValueError as error:
            raise usage_error(f"Bad --backend-option: {error}.") from None

    @cached_property
    def backend(self) -> BackendOptions:
        return BackendOptions(self.backend_option)

    def to_json(self) -> dict[str, Any]:
        return {
            "content_format": self.content_format,
            "selector": self.selector,
            "exclude_selector": self.exclude_selector,
            "wait_for_selector": self.wait_for_selector,
            "full_page": self.full_page,
            "front_matter": self.front_matter,
            "backend_options": {PREFIX + key: value for key, value in map(split, self.backend_option)},
        }


def css(selector: str) -> str:
    return selector.strip().removeprefix("css:")


def check_selector(selector: str, name: str) -> None:
    # parsel applies selectors; its translator alone is enough here, and loads faster.
    import cssselect
    from lxml import etree

    try:
        etree.XPath(cssselect.HTMLTranslator().css_to_xpath(css(selector)))(etree.Element("html"))
    except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        raise usage_error(
            f"{name} is not a valid CSS selector: {error}.", "Give CSS such as 'main article, #content'."
        ) from None
