"""Writes a count of days as the date, time or duration that a number format shows."""

import re
from datetime import date, timedelta

FIELD = re.compile(r"am/pm|a/p|y+|m+|d+|h+|s+|e+|g+|b+|a{3,}|\[(?:h+|m+|s+)\]", re.IGNORECASE)

_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_003  # The end of the year 9999, counted from 1904.
# Excel counts a 29 February 1900, so the days before it are off by one.
_LEAP_DAY = 60


class DateFormat:
    def __init__(self, tokens: list[str], is_english: bool, is_1904: bool) -> None:
        """Any token but a field, or a point with zeros, is text behind a double quote."""
        tokens = _with_minutes(tokens)
        letters = {token[0] for token in tokens}
        self._is_duration = "[" in letters
        self._has_day = not letters.isdisjoint("ymdegb") or any(token[:3] == "aaa" for token in tokens)
        # The names and eras of other languages are not known here.
        is_foreign = not is_english or any(token[0] in "egb" or token[:3] == "aaa" for token in tokens)
        if self._has_day and is_foreign:
            time = ['" ', "hh", '":', "nn"] * ("h" in letters) + ['":', "ss"] * ("s" in letters)
            tokens = ["yyyy", '"-', "mm", '"-', "dd", *time]
        self._tokens, self._is_1904 = tokens, is_1904
        self._has_noon = "am/pm" in tokens or "a/p" in tokens
        self._places = min(max((len(token) - 1 for token in tokens if token[0] == "."), default=0), 6)

    def show(self, value: float) -> str | None:
        """None for a number that no date stands for."""
        if abs(value) > _LAST_DAY:
            return None
        is_signed = value < 0 and (self._is_duration or not self._has_day)
        ticks = (abs(value) if is_signed else value) * 86_400 * 10**self._places
        seconds, part = divmod(int((ticks + 0.5) // 1), 10**self._places)
        days, clock = divmod(seconds, 86_400)
        try:
            if self._is_1904:
                day = date(1904, 1, 1) + timedelta(days)
            else:
                day = date(1899, 12, 30) + timedelta(days + (0 < days < _LEAP_DAY))
        except OverflowError:
            return None
        hour = clock // 3600
        numbers = {
            "m": day.month,
            "d": days if self._is_duration else day.day,
            "h": (hour % 12 or 12) if self._has_noon else hour,
            "n": clock // 60 % 60,
            "s": clock % 60,
        }
        parts = ["-" * is_signed]
        for token in self._tokens:
            letter, size = token[0], len(token)
            if letter == '"':
                parts.append(token[1:])
            elif letter == "y":
                parts.append(f"{day.year:04}"[-2 if size <= 2 else 0 :])
            elif letter in "md" and size > 2:
                name = _MONTHS[day.month - 1] if letter == "m" else _DAYS[day.weekday()]
                parts.append(name[: 3 if size == 3 else 1 if token == "mmmmm" else None])
            elif letter in numbers:
                parts.append(f"{numbers[letter]:0{min(size, 2)}}")
            elif letter == "[":
                parts.append(f"{seconds // _SECONDS[token[1]]:0{size - 2}}")
            elif letter == ".":
                parts.append(f".{part:0{self._places}}")
            else:
                parts.append(("AM" if hour < 12 else "PM")[: 1 if token == "a/p" else 2])
        return "".join(parts)


def _with_minutes(tokens: list[str]) -> list[str]:
    """`m` is the minute after an hour or before a second, and becomes `n` there."""
    tokens = list(tokens)
    places = [place for place, token in enumerate(tokens) if token[0] not in '".']
    fields = ["", *(tokens[place].strip("[]") for place in places), ""]
    for place, before, after in zip(places, fields, fields[2:], strict=False):
        if tokens[place] in ("m", "mm") and (before.startswith("h") or after.startswith("s")):
            tokens[place] = "n" * len(tokens[place])
    return tokens
