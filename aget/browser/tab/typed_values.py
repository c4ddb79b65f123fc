"""Reads dates, times and numbers as people spell them. No message quotes the text, which may be a secret."""

import datetime
import re
import unicodedata
from decimal import Decimal

from aget.browser.tab.refusals import not_supported
from aget.errors import AgetError

# A mask may put a country's code before a telephone number.
MAX_CODE_DIGITS = 3
DATE_EXAMPLES = {
    "date": "2027-02-15",
    "time": "15:30",
    "datetime-local": "2027-02-15 15:30",
    "month": "2027-02",
    "week": "2027-W07",
}

_MONTHS = "january february march april may june july august september october november december".split()
_FILLERS = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|the)\b|(?<=\d)(?:st|nd|rd|th)\b")
_TIME = re.compile(
    r"(?<![\d:.])(\d\d?)(?=:|(?:\.\d\d)? ?[ap]\.?m\b)(?:[:.](\d\d))?"
    r"(?::(\d\d(?:\.\d{1,3})?))?(?: ?([ap])\.?m\b\.?)?"
)
_NUMBER = re.compile(r"(-?)[^\w.,-]*(-?)([\d.,][\d.,' ]*)[^\d.,]{0,4}")


def as_iso(kind: str, typed: str) -> str:
    """The value for an input of that type."""
    text = _plain(typed).replace("noon", "12:00").replace("midnight", "0:00")
    text = re.sub(r"(?<=\d)t(?=\d)", " ", text)
    try:
        if not text:
            return ""
        if kind == "week":
            return _week(text)
        if kind == "month":
            return _month(text)
        if kind == "date":
            return _date(text).isoformat()
        time, rest = _time(re.sub(r"^(\d\d?)[.h](\d\d)$", r"\1:\2", text))
        if kind == "time" and rest.strip():
            raise ValueError
        return time if kind == "time" else f"{_date(rest).isoformat()}T{time}"
    except (ValueError, OverflowError):
        raise _misspelt(f"The text is no valid {kind.removesuffix('-local')}.", kind) from None


def numbers_in(typed: str) -> set[Decimal]:
    """What the text may mean as one number, with a point or with a comma before the decimals."""
    if not (found := _NUMBER.fullmatch(_plain(typed).replace("\u2212", "-"))):
        return set()
    digits, sign = found[3].strip(), found[1] or found[2]
    return {
        Decimal(sign + re.sub(f"[{group}' ]", "", digits).replace(",", "."))
        for group, point in (",.", ".,")
        if re.fullmatch(
            rf"(\d+|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}}|(?=.\d))([{point}]\d*)?", digits
        )
    }


def is_restyled(typed: str, held: str) -> bool:
    """Whether a field holds the typed text, apart from what a mask or a formatter does to it."""
    if (meant := numbers_in(typed)) and (shown := numbers_in(held)):
        return bool(meant & shown)
    wanted, words = _words(typed), _words(held)
    if not wanted:
        return _plain(typed) in _plain(held) if typed.strip() else not words or "_" in held
    if [word.lstrip("0") for word in wanted] == [word.lstrip("0") for word in words]:
        return True
    whole, joined = "".join(wanted), "".join(words)
    has_code = held.lstrip("( ").startswith("+") and len(joined) <= len(whole) + MAX_CODE_DIGITS
    return joined == whole or (has_code and joined.endswith(whole))


def shows_ending(typed: str, shown: str) -> bool:
    """For an editor, which draws only the lines around the cursor."""
    last_line = typed.strip().rpartition("\n")[2]
    return "".join(last_line.split())[-40:] in "".join(shown.split())


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _plain(text))


def _misspelt(message: str, kind: str = "date") -> AgetError:
    return not_supported(message, f"Write it like {DATE_EXAMPLES[kind]}.")


def _parts(text: str) -> tuple[int, bool, list[int], list[int]]:
    """The year, whether it comes first, the months that are named, and the other numbers."""
    parts = re.findall(
        r"\d+|[^\W\d年月日]+", _FILLERS.sub(" ", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    )
    years = [part for part in parts if part.isdigit() and len(part) == 4]
    named = [_month_number(part) for part in parts if not part.isdigit()]
    if len(years) != 1:
        raise _misspelt("The date needs one year, of four digits.")
    numbers = [int(part) for part in parts if part.isdigit() and part not in years]
    return int(years[0]), parts[0] == years[0], named, numbers


def _month_number(name: str) -> int:
    [number] = [number for number, month in enumerate(_MONTHS, 1) if month.startswith(name)]
    return number


def _date(text: str) -> datetime.date:
    year, is_year_first, named, numbers = _parts(text)
    month, day = named + numbers
    if named or is_year_first:
        return datetime.date(year, month, day)
    if month != day and 1 <= month <= 12 and 1 <= day <= 12:
        raise _misspelt("The date is ambiguous: either the day or the month may come first.")
    return datetime.date(year, min(month, day), max(month, day))


def _month(text: str) -> str:
    year, _, named, numbers = _parts(text)
    [month] = named + numbers
    return datetime.date(year, month, 1).isoformat()[:7]


def _week(text: str) -> str:
    year, _, named, [week] = _parts(re.sub(r"week|w(?= ?\d)", " ", text))
    if named:
        raise ValueError
    datetime.date.fromisocalendar(year, week, 1)
    return f"{year:04}-W{week:02}"


def _time(text: str) -> tuple[str, str]:
    """The time as a browser writes it, and the rest of the text."""
    if not (found := _TIME.search(text)):
        raise ValueError
    hour, minute, seconds, half = int(found[1]), int(found[2] or 0), found[3] or "00", found[4]
    if half:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if half == "p" else 0)
    time = datetime.time(hour, minute, int(float(seconds))).isoformat("minutes")
    return time + (f":{seconds}" if float(seconds) else ""), text.replace(found[0], " ")
