"""Guesses from its name whether a model is strong enough to write commands well. It is only advice."""

import re

_REDUCED = frozenset(
    "mini nano lite small fast flash haiku light tiny micro instant distill distilled".split()
)
_UNLISTED = re.compile(r"doubao|qwen|ernie|wenxin|hunyuan|spark|baichuan|\byi\b")
_LEAST_VERSIONS = {
    "gpt|codex": (5, 0),
    "claude": (3, 7),
    "gemini": (3, 0),
    "grok": (4, 0),
    "minimax": (2, 7),
    "glm": (4, 7),
    r"\bo(?=\d)": (3, 0),
}
# A date or a size, as in 20250514 or 120b, is no version.
_VERSION = re.compile(r"(?<![\d.])(\d)(?![\db])(?:[.-](\d)(?![\db]))?")


def is_strong(model: str) -> bool:
    name = model.lower().replace("_", "-").rpartition("/")[2]
    if _UNLISTED.search(name) or not _REDUCED.isdisjoint(re.findall("[a-z]+", name)):
        return False
    for family, least in _LEAST_VERSIONS.items():
        if (found := re.search(family, name)) and (version := _VERSION.search(name, found.end())):
            is_large_claude = family == "claude" and ("opus" in name or "sonnet" in name)
            return (int(version[1]), int(version[2] or 0)) >= ((3, 5) if is_large_claude else least)
    return "deepseek" in name
