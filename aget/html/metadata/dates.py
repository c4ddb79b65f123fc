"""Reads dates as ISO 8601. One whose order of day and month is unknown is passed over."""

import datetime
import re

_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "jän feb mär apr mai jun jul aug sep okt nov dez",
        "janv fév mars avr mai juin juil août sep oct nov déc",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "gen fev maa apr mag giu lug ago set ott nov dic",
        "янв фев мар апр мая июн июл авг сен окт ноя дек",
    )
    for number, name in enumerate(names.split(), start=1)
} | {"out": 10, "mei": 5}
_ISO = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(Z|[-+]\d\d:?\d\d)?)?")
_WRITTEN = re.compile(
    r"(?P<y1>\d{4}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?!\d)"
    r"|\b(?P<d2>\d\d?)\. ?(?P<m2>\d\d?)\. ?(?P<y2>\d{4})"
    r"|\b(?P<d3>\d\d?)(?:st|nd|rd|th|er|\.)? (?:de |of )?(?P<m3>[^\W\d]{3,10})\.?,? (?:de )?(?P<y3>\d{4})"
    r"|(?P<m4>[^\W\d]{3,10})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)?,? (?P<y4>\d{4})"
)


def declared(text: str) -> str | None:
    """A value that is meant for programs."""
    if match := _ISO.match(text):
        return "-".join(match.group(1, 2, 3)) + (f"T{match[4]}{match[5] or ''}" if match[4] else "")
    from email.utils import parsedate_to_datetime  # Slow to import, and seldom needed.

    try:
        return parsedate_to_datetime(text).isoformat()
    except (ValueError, OverflowError):
        return written(text)


def written(text: str) -> str | None:
    """The first date in a line for people."""
    if not (match := _WRITTEN.search(text)):
        return None
    parts = {name[0]: value for name, value in match.groupdict().items() if value}
    name = parts["m"].lower()
    month = int(name) if name.isdecimal() else _MONTHS.get(name[:4]) or _MONTHS.get(name[:3], 0)
    try:
        return datetime.date(int(parts["y"]), month, int(parts["d"])).isoformat()
    except ValueError:
        return None
