"""Reads dates as ISO 8601. One whose order of day and month is unknown is passed over."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

from aget.extraction.patterns import lazy

# Each name is in the form that it has in a date. Its first three letters or more stand for it.
_MONTHS = {
    "en": "january february march april may june july august september october november december",
    "de": "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
    "nl": "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "sv": "januari februari mars/marts april maj juni juli augusti september oktober november december",
    "id": "januari februari maret april mei juni juli agustus september oktober november desember",
    "tr": "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "pl": "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października "
    "listopada grudnia",
    "cs": "ledna února března dubna května června července srpna září října listopadu prosince",
    "hr": "siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada studenoga prosinca",
    "ru": "января февраля марта апреля мая/май июня июля августа сентября октября ноября декабря",
    "uk": "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
    "ar": "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
}
# Plain "en" is written on both sides of the Atlantic, and some languages begin with the year.
_ORDER_UNKNOWN = r"$|en(?!-(?:gb|uk|au|nz|ie|in)\b)|(?:zh|ja|ko|hu|lt|mn|fil|und)\b|.*-(?:us|ca)\b"
# Programs write these where they have no date.
_PLACEHOLDERS = ("0", "1970-01-01", "1969-12-31", "9999")

YEAR = re.compile(r"(?:19|20)\d\d")
_ISO = lazy(
    r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?!\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(Z|[-+]\d\d:?\d\d)?)?"
)
_WRITTEN = (
    r"(?<!\d)(?P<y1>\d{4}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?!\d)"
    r"|(?<![\d.])(?P<d2>\d\d?) ?(?P<separator>[-/.]) ?(?P<m2>\d\d?) ?(?P=separator) ?(?P<y2>\d{4})(?!\d)"
    r"|(?<!\d)(?P<d3>\d\d?)(?:st|nd|rd|th|er|\.?º|\.)?[- ](?:de |of )?(?P<m3>[^\W\d]{3,12})\.?,?[- ]"
    r"(?:del? )?(?P<y3>\d{4})(?!\d)"
    r"|\b(?P<m4>[^\W\d]{3,12})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)? ?,? (?P<y4>\d{4})(?!\d)"
)


def declared(text: str) -> str | None:
    """A value that is meant for programs, so the page's language says nothing of its order."""
    if match := _ISO.match(text):
        day = _day(*map(int, match.group(1, 2, 3)))
        return day and day + (f"T{match[4]}{match[5] or ''}" if match[4] else "")
    from email.utils import parsedate_to_datetime  # Slow to import, and seldom needed.

    try:
        # This parser is for mail, and would drop the "PM".
        exact = "" if text.upper().endswith("PM") else parsedate_to_datetime(text).isoformat()
    except (ValueError, OverflowError):
        exact = ""
    return declared(exact) if exact else next((day for day, _ in written(text)), None)


def written(text: str, language: str | None = None) -> Iterator[tuple[str | None, re.Match[str]]]:
    """The dates in a line for people, and where each stands. A doubtful one is None."""
    language = (language or "").lower().replace("_", "-")
    for match in re.finditer(_WRITTEN, text, re.IGNORECASE):
        parts = {name[0]: value for name, value in match.groupdict().items() if value}
        day, name = int(parts["d"]), parts["m"].lower()
        month = int(name) if name.isdecimal() else _month(name, language)
        if match["separator"] and day <= 12 and day != month:
            if month > 12 or (language == "en-us" and match["separator"] != "."):
                day, month = month, day
            elif language == "en-us" or (match["separator"] != "." and re.match(_ORDER_UNKNOWN, language)):
                month = 0
        yield _day(int(parts["y"]), month, day), match


def days_between(first: str, second: str) -> int:
    return (datetime.date.fromisoformat(second[:10]) - datetime.date.fromisoformat(first[:10])).days


def _day(year: int, month: int, day: int) -> str | None:
    try:
        text = datetime.date(year, month, day).isoformat()
    except ValueError:
        return None
    return None if text.startswith(_PLACEHOLDERS) else text


def _month(name: str, language: str) -> int:
    """Languages can disagree: "listopada" is November in Polish and October in Croatian."""
    meanings = _meanings().get(name, {})
    numbers = set(meanings.values())
    return numbers.pop() if len(numbers) == 1 else meanings.get(language[:2], 0)


@cache
def _meanings() -> dict[str, dict[str, int]]:
    found: dict[str, dict[str, int]] = {}
    for language, months in _MONTHS.items():
        for number, names in enumerate(months.split(), start=1):
            for name in names.split("/"):
                for length in range(3, len(name) + 1):
                    found.setdefault(name[:length], {}).setdefault(language, number)
    return found
