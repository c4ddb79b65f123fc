"""Finds amounts of money in text."""

from aget.extraction.patterns import lazy

_CURRENCY = (
    r"[$£€¥₹₩₽₺₪₫₱₴฿￥]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|AED|SGD"
    r"|Rs\.?|RM|Rp|kr\.?|Fr\.)"
)
_AFTER = r"[$£€¥₹₩₽₺₪₫₴円元원]|(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|kr|zł|Kč|Ft|lei|TL|руб|грн)\b"
_AMOUNT = r"\d{1,3}(?:[ ,.'\xa0\u202f]\d{3}){1,4}(?:[.,]\d\d?)?(?!\d)|\d{1,9}(?:[.,]\d\d?)?"
PRICE = lazy(rf"(?:{_CURRENCY})\s?({_AMOUNT})|(?<![\d.,])({_AMOUNT})(?:,[-–])?\s?(?:{_AFTER})")
NUMBER = lazy(rf"(?<![\d.,])(?:{_AMOUNT})")
# A digit before a currency, or after what may be the end of one.
_END = r"[$£¥\u20a0-\u20bf฿￥A-Zprs]"
_DIGIT = lazy(rf"[0-9](?:(?<={_END}.)|(?<={_END}[\s.].)|(?<=[rs]\.\s.)|(?:,[-–])?\s?(?:{_AFTER}))")
_HINT = lazy(r"[$£¥\u20a0-\u20bf฿￥円元원łčр]|[A-Z][A-Z][A-Z]\b|R[sMp]|F[rt]\b|kr|lei|TL")
_CENTS = lazy(r"[.,](\d\d?)$")


def has_price(text: str) -> bool:
    """The two quick looks rule out nearly all text."""
    return bool(_DIGIT.search(text) and _HINT.search(text) and PRICE.search(text))


def amounts(text: str) -> list[float]:
    return [value_of(before or after) for before, after in PRICE.findall(text)] if has_price(text) else []


def value_of(amount: str) -> float:
    """A last group of one or two digits is the cents, whichever mark comes before it."""
    cents = _CENTS.search(amount)
    whole = "".join(filter(str.isdecimal, amount[: cents.start()] if cents else amount))
    return float(f"{whole or 0}.{cents[1] if cents else 0}")
