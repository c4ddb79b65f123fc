"""Escapes a line of text exactly where CommonMark would otherwise read markup."""

import re

# Stands in a line for markup that is already written. The parser lets no control character through.
MARKUP = "\x01"

_PUNCTUATION = r"!-/:-@\[-`{-~"
_BANG = f"!{MARKUP}"
_ALWAYS = re.compile(
    rf"\\(?=[{_PUNCTUATION}{MARKUP}\x02-\x04]|\s*$)|`|<(?=[A-Za-z/!?]|[^\s<>@]{{1,64}}@)|&(?=#?\w+;)|\((?<=\]\()"
    rf"|~(?=[~{MARKUP}])|~(?<=[~{MARKUP}]~)|!(?={MARKUP})",
    re.MULTILINE,
)
_STARS = re.compile(r"\*+")
_UNDERSCORES = re.compile(r"_+")
_UNDERSCORE_THAT_OPENS = re.compile(r"_(?<!\w_)")
_BLOCK_START = re.compile(
    r"^(?:(?=#{1,6}(?: |$)|>|[-+*](?: |$)|=+ *$|[-:| ]*-[-:| ]*$|(?:\* *){3,}$|(?:_ *){3,}$|\[[^\]]*\]:)"
    r"|\d{1,9}(?=[.)](?: |$)))",
    re.MULTILINE,
)


def inline(line: str, has_emphasis: bool) -> str:
    # Single characters are found many times faster than a pattern that names them all.
    if (
        "\\" in line
        or "`" in line
        or "<" in line
        or "&" in line
        or "~" in line
        or "]" in line
        or _BANG in line
    ):
        # Backslashes are doubled first, by what follows them in the text itself.
        line = _ALWAYS.sub(_escaped, line)
    if "*" in line:
        line = _delimiters(_STARS, line, has_emphasis)
    if "_" in line and _UNDERSCORE_THAT_OPENS.search(line):
        line = _delimiters(_UNDERSCORES, line, False)
    return line


def block_starts(lines: str) -> str:
    if "\n" not in lines and not _BLOCK_START.match(lines):
        return lines
    return _BLOCK_START.sub(lambda start: start[0] + "\\", lines)


def _escaped(match: re.Match[str]) -> str:
    return "\\" + match[0]


def _delimiters(pattern: re.Pattern[str], line: str, beside_markup: bool) -> str:
    """Escape the runs of `*` or `_`, if some could open emphasis and a later one close it."""
    active, could_open, could_pair = set(), False, beside_markup
    for run in pattern.finditer(line):
        before, after = line[run.start() - 1 : run.start()] or " ", line[run.end() : run.end() + 1] or " "
        opens, closes = not after.isspace(), not before.isspace()
        if run[0][0] == "_":
            opens, closes = opens and not before.isalnum(), closes and not after.isalnum()
        if opens or closes:
            active.add(run.start())
        could_pair = could_pair or (could_open and closes)
        could_open = could_open or opens
    if not could_pair:
        return line
    return pattern.sub(lambda run: f"\\{run[0][0]}" * len(run[0]) if run.start() in active else run[0], line)
