"""Writes the dates of an XLSX sheet as its formats show them. anydoc would write each as 2024-03-01."""

import re
from datetime import datetime, timedelta
from html import escape

from aget.documents.office.package import Package

# 14 and 22 are not here: they follow the reader's locale, so the file does not say how they look.
_BUILT_IN = {
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
}
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()

_ENGLISH = re.compile(r"^\[\$-(?:[0-9A-F]{1,2}09|en-\w+)\]", re.IGNORECASE)
_FIELD = re.compile(r"am/pm|y+|m{1,4}|d{1,4}|h{1,2}|s{1,2}", re.IGNORECASE)
_TOKEN = re.compile(rf'"[^"]*"|\\.|{_FIELD.pattern}|[ ,./:()-]|[^\x00-\x7f]', re.IGNORECASE)
_CELL = re.compile(
    rb'(?P<start><c (?:r="\w+" )?s="(?P<style>\d+)")(?: t="n")?>'
    rb"(?:<f[^<>]*/>|<f[^<>]*>[^<]*</f>)?<v>(?P<days>\d{1,6}(?:\.\d+)?)</v>"
)
# Excel counts a 29 February 1900, so earlier days are off by one.
_FIRST_SURE_DAY = 61


def show_dates(package: Package, sheets: list[str]) -> None:
    if not (formats := _date_formats(package)):
        return
    is_1904 = bool(re.search(rb'date1904="(?:1|true)"', package.read("xl/workbook.xml")))
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)

    def as_text(cell: re.Match[bytes]) -> bytes:
        tokens, days = formats.get(cell["style"]), float(cell["days"])
        if not tokens or (days < _FIRST_SURE_DAY and any(token[0] in "ymd" for token in tokens)):
            return cell[0]
        text = _written(epoch + timedelta(seconds=round(days * 86_400)), tokens)
        return b'%s t="str"><v>%s</v>' % (cell["start"], escape(text).encode())

    for name in sheets:
        package.write(name, _CELL.sub(as_text, package.read(name)))


def _date_formats(package: Package) -> dict[bytes, list[str]]:
    """The tokens of each style that shows a date. Other languages, eras and durations are left to anydoc."""
    styles, formats = package.xml("xl/styles.xml"), {}
    codes = _BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")
    }
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = _ENGLISH.sub("", codes.get(style.get("numFmtId", ""), "")).removesuffix(";@")
        tokens = _TOKEN.findall(code)
        if "".join(tokens) == code and any(map(_FIELD.fullmatch, tokens)):
            formats[b"%d" % number] = _with_minutes(tokens)
    return formats


def _with_minutes(tokens: list[str]) -> list[str]:
    """`m` is the minute after an hour or before a second, and becomes `n` there."""
    places = [place for place, token in enumerate(tokens) if _FIELD.fullmatch(token)]
    fields = ["", *(tokens[place].lower() for place in places), ""]
    for place, before, field, after in zip(places, fields, fields[1:], fields[2:], strict=False):
        is_minute = field in ("m", "mm") and (before.startswith("h") or after.startswith("s"))
        tokens[place] = "n" * len(field) if is_minute else field
    return tokens


def _written(moment: datetime, tokens: list[str]) -> str:
    hour = (moment.hour % 12 or 12) if "am/pm" in tokens else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    names = {"m": _MONTHS[moment.month - 1], "d": _DAYS[moment.weekday()]}

    def text(token: str) -> str:
        letter, size = token[0], len(token)
        if letter == "y":
            return str(moment.year)[-2 if size <= 2 else 0 :]
        if letter in numbers:
            return f"{numbers[letter]:0{size}}" if size <= 2 else names[letter][: 3 if size == 3 else None]
        if token == "am/pm":
            return "AM" if moment.hour < 12 else "PM"
        return token[1:] if letter == "\\" else token.strip('"')

    return "".join(map(text, tokens))
