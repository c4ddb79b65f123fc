"""Writes a number as a spreadsheet's format code shows it (ECMA-376 part 1, 18.8.30 and 18.8.31)."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from aget.documents.office.workbooks.dates import FIELD, DateFormat

# Excel's own limit is 255.
MAX_CODE_CHARS = 1000

# Some built-in formats follow the reader's country. Those get no currency sign, and ISO dates.
_BUILT_IN = {
    code: numbers
    for code, *numbers in (
        ("0", 1, 59),
        ("0.00", 2, 60),
        ("#,##0", 3, 61),
        ("#,##0.00", 4, 62),
        ("#,##0;(#,##0)", 5, 6, 37, 38, 41, 42),
        ("#,##0.00;(#,##0.00)", 7, 8, 39, 40, 43, 44),
        ("0%", 9, 67),
        ("0.00%", 10, 68),
        ("0.00E+00", 11),
        ("# ?/?", 12, 69),
        ("# ??/??", 13, 70),
        ("yyyy-mm-dd", 14, *range(27, 32), 36, 50, 51, 54, 57, 58, *range(71, 75), 81),
        ("d-mmm-yy", 15),
        ("d-mmm", 16),
        ("mmm-yy", 17),
        ("h:mm AM/PM", 18),
        ("h:mm:ss AM/PM", 19),
        ("h:mm", 20, 32, 75),
        ("h:mm:ss", 21, 33, 76),
        ("yyyy-mm-dd hh:mm", 22, 77),
        # These are dates in some countries, and times in others.
        ("[<1]h:mm:ss;yyyy-mm-dd", 34, 35, 52, 53, 55, 56),
        ("mm:ss", 45, 78),
        ("[h]:mm:ss", 46, 79),
        ("mm:ss.0", 47, 80),
        ("##0.0E+0", 48),
    )
}
BUILT_IN = {number: code for code, numbers in _BUILT_IN.items() for number in numbers}

_TOKEN = re.compile(
    rf'"[^"]*"?|[\\_*].|general|g/標準|g/通用格式|e[+-]|{FIELD.pattern}|\[[^\]]*\]|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+(?:e[+-]?\d+)?)\s*\]")
_TESTS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_ENGLISH = re.compile(r"|[0-9a-f]{1,2}09|1010409|en(?:-\w+)?")
_DIGITS = ("0", "#", "?")
_PADDING = {"0": "0", "#": "", "?": " "}
_EXACT = Context(prec=3 * MAX_CODE_CHARS, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """All 15 digits that a spreadsheet keeps, however narrow the column is."""
    text = f"{value + 0.0:.15g}"
    if "e" not in text:
        return text
    if 1 < abs(value) < 2**53:
        return f"{value:.0f}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text.upper()


@lru_cache(maxsize=1024)
def formatter(code: str, is_1904: bool) -> Callable[[float], str]:
    if code.lower() in ("", "general", "@") or len(code) > MAX_CODE_CHARS:
        return general
    return _NumberFormat(code, is_1904).show


class _NumberFormat:
    """Up to three sections: for positive numbers, negative ones and zero, or for stated conditions."""

    def __init__(self, code: str, is_1904: bool) -> None:
        parts: list[list[str]] = [[]]
        for token in _TOKEN.findall(code):
            if token == ";":
                parts.append([])
            else:
                parts[-1].append(token)
        self._sections = [_FormatSection(part, is_1904) for part in parts[:3] if "@" not in part]

    def show(self, value: float) -> str:
        if not math.isfinite(value):
            return "#NUM!"
        sections = self._sections
        for number, section in enumerate(sections):
            if section.condition:
                test, bound = section.condition
                applies = test(value, bound)
            elif number == len(sections) - 1:
                applies = True
            else:
                applies = value < 0 if number else value > 0 or (value == 0 and len(sections) == 2)
            if applies:
                return section.show(value, value < 0 and not self._says_negative(number))
        return general(value)

    def _says_negative(self, number: int) -> bool:
        """Whether a section is for negative numbers alone, and marks them by more than a colour."""
        first, section = self._sections[0], self._sections[number]
        if section.condition:
            test, bound = section.condition
            is_for_negative = bound <= 0 and not test(1e-300, bound)
        elif first.condition:
            test, bound = first.condition
            is_for_negative = number == 1 and bound == 0 and test(1, bound)
        else:
            is_for_negative = number == 1
        others = first.signs if number else self._sections[-1].signs if self._sections[1:] else set()
        return is_for_negative and not section.signs <= others


class _FormatSection:
    def __init__(self, tokens: list[str], is_1904: bool) -> None:
        self.condition: tuple[Callable[[float, float], bool], float] | None = None
        # Text stands behind a double quote, so that it is never taken for a sign of the format.
        self._tokens: list[str] = []
        is_english, has_fields = True, False
        for token in tokens:
            lower = token.lower()
            if FIELD.fullmatch(token):
                has_fields = True
                self._tokens.append(lower)
            elif condition := _CONDITION.fullmatch(lower):
                self.condition = _TESTS[condition[1]], float(condition[2])
            elif token.startswith("[$"):
                currency, _, locale = token[2:-1].partition("-")
                is_english = bool(_ENGLISH.fullmatch(locale.lower()))
                self._tokens.append(f'"{currency}')
            elif lower == "general" or lower.startswith("g/"):
                self._tokens.append("general")
            elif token[0] in '"\\_':
                self._tokens.append('"' + {'"': token.strip('"'), "\\": token[1:], "_": " "}[token[0]])
            elif token[0] not in "[*":
                self._tokens.append(
                    token if lower in ("e+", "e-") or token in "0123456789#?.,%/" else f'"{token}'
                )
        self.signs = {sign for token in self._tokens if token[0] == '"' for sign in token[1:]} - {" "}
        self._date = None
        # Letters beside digits, as in `0.0 m`, are a unit that some program left without quotes.
        bare = re.sub(r"(?<=s)\]?\.0+", "", "".join(token for token in self._tokens if token[0] != '"'))
        if has_fields and not re.search("[0#?]|general", bare):
            self._date = DateFormat(_date_tokens(self._tokens), is_english, is_1904)
            return
        units = iter(token for token in tokens if FIELD.fullmatch(token))
        self._tokens = [f'"{next(units)}' if FIELD.fullmatch(token) else token for token in self._tokens]
        self._read_commas()

    def _read_commas(self) -> None:
        """Between digits a comma groups them, and after the last it divides by a thousand."""
        kept: list[str] = []
        self._is_grouped, self._scale = False, 2 * self._tokens.count("%")
        for place, token in enumerate(self._tokens):
            if token != "," or not kept or kept[-1] not in (*_DIGITS, "."):
                kept.append(token)
            elif next((t for t in self._tokens[place:] if t != ","), "") in _DIGITS:
                self._is_grouped = True
            else:
                self._scale -= 3
        self._tokens = kept
        self._has_digits = any(token in _DIGITS for token in kept)
        self._exponent = next((n for n, token in enumerate(kept) if token.lower() in ("e+", "e-")), 0)
        slashes = (n for n in range(1, len(kept) - 1) if kept[n] == "/" and kept[n - 1] in _DIGITS)
        self._slash = next((n for n in slashes if kept[n + 1] in "0123456789#?"), 0)

    def show(self, value: float, is_signed: bool) -> str:
        if self._date:
            return self._date.show(value if is_signed else abs(value)) or general(value)
        size = Decimal(f"{abs(value):.15g}").scaleb(self._scale)
        if not self._has_digits:
            text = "".join(general(float(size)) if t == "general" else _text(t) for t in self._tokens)
            is_signed = is_signed and "general" in self._tokens
        elif self._slash:
            text = self._fraction(size)
        elif self._exponent:
            text = self._scientific(size)
        else:
            text = self._decimal(size, self._tokens)
        if " " in text:
            text = " ".join(text.split())
        return f"-{text}" if is_signed and re.match("[^/]*[1-9]", text) else text

    def _decimal(self, size: Decimal, tokens: list[str]) -> str:
        before, after = _around_point(tokens)
        whole, _, decimals = f"{_rounded(size, _count(after)):f}".partition(".")
        text = _whole(whole.lstrip("0"), before, self._is_grouped)
        digits = iter(decimals.rstrip("0"))
        rest = "".join(next(digits, _PADDING[t]) if t in _DIGITS else _text(t) for t in after)
        return f"{text}.{rest}" if "0" in after or decimals.strip("0") else text + rest

    def _scientific(self, size: Decimal) -> str:
        mantissa, mark = self._tokens[: self._exponent], self._tokens[self._exponent]
        before, after = _around_point(mantissa)
        width = _count(before)

        def power_of(number: Decimal) -> int:
            if "#" in before:
                return number.adjusted() // width * width
            return number.adjusted() - width + 1

        power = power_of(size) if size else 0
        if size:  # Rounding may carry into another digit.
            power = power_of(_rounded(size.scaleb(-power), _count(after)).scaleb(power))
        exponent = _whole(str(abs(power)), self._tokens[self._exponent + 1 :])
        sign = "-" if power < 0 else mark[1].strip("-")
        return f"{self._decimal(size.scaleb(-power), mantissa)}{mark[0]}{sign}{exponent}"

    def _fraction(self, size: Decimal) -> str:
        tokens, start, end = self._tokens, self._slash, self._slash + 1
        while start and tokens[start - 1] in _DIGITS:
            start -= 1
        while end < len(tokens) and tokens[end] in "0123456789#?":
            end += 1
        below, suffix = "".join(tokens[self._slash + 1 : end]), "".join(map(_text, tokens[end:]))
        if below.isdecimal() and int(below):
            top, bottom = int(_rounded(size * int(below), 0)), int(below)
        else:
            top, bottom = Fraction(size).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        if not _count(tokens[:start]):
            return f"{''.join(map(_text, tokens[:start]))}{top}/{bottom}{suffix}"
        whole, top = divmod(top, bottom)
        text = _whole(str(whole) if whole or not top else "", tokens[:start], self._is_grouped)
        return f"{text}{top}/{bottom}{suffix}" if top else text + suffix


def _date_tokens(tokens: list[str]) -> list[str]:
    found: list[str] = []
    for token in tokens:
        if token == "0" and found and (found[-1] == '".' or found[-1][0] == "."):
            found[-1] = found[-1].lstrip('"') + token
        else:
            found.append(token if token[0] == '"' or FIELD.fullmatch(token) else f'"{token}')
    return found


def _around_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _count(tokens: list[str]) -> int:
    return sum(map(tokens.count, _DIGITS))


def _rounded(size: Decimal, places: int) -> Decimal:
    return _EXACT.quantize(size, Decimal(1).scaleb(-places))


def _text(token: str) -> str:
    return token.removeprefix('"')


def _whole(digits: str, tokens: list[str], is_grouped: bool = False) -> str:
    """Fills the places from the right. The first takes all digits that are left."""
    parts, places, written = [], _count(tokens), 0
    if not places:
        return "".join(map(_text, tokens)) + digits
    for token in reversed(tokens):
        if token not in _DIGITS:
            parts.append(_text(token))
            continue
        places -= 1
        taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
        for digit in reversed(taken or _PADDING[token]):
            needs_comma = is_grouped and written and not written % 3 and digit != " "
            parts.append(f"{digit}," if needs_comma else digit)
            written += 1
    return "".join(reversed(parts))
