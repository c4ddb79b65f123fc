"""Durations and sizes, as people type and read them."""

import re

from aget.errors import usage_error

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


def parse_duration(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,18}) *([smhd]?)", text.strip().lower())
    if not match:
        raise usage_error(
            f"{text!r} is not a duration.", "Give a whole number with s, m, h or d, such as 30d."
        )
    return int(match[1]) * _SECONDS[match[2]]


def parse_size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) *([a-z]*)", text.strip().lower())
    if not match or match[2] not in _BYTES:
        raise usage_error(f"{text!r} is not a size.", "Give bytes, or a size such as 500MB or 2GiB.")
    return int(float(match[1]) * _BYTES[match[2]])


def size(count: int) -> str:
    unit = next((unit for unit in ("tb", "gb", "mb", "kb") if count >= _BYTES[unit]), None)
    return f"{count / _BYTES[unit]:.1f} {unit.upper()}" if unit else f"{count} B"


def duration(seconds: int) -> str:
    unit = next((unit for unit in "dhm" if seconds >= _SECONDS[unit]), "s")
    return f"{seconds // _SECONDS[unit]}{unit}"
