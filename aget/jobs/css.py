"""The CSS selectors that users give."""

from aget.errors import usage_error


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
