"""What a field of Word means, by its instruction, such as `HYPERLINK "https://example.com"`."""

import re

from aget.documents.office import symbols
from aget.documents.office.model import Font, TextRun

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_RUBY = re.compile(r"\\o(?:\\a[a-z])?\(\\s\\up ?[0-9]+\(([^()]*)\)[,;]([^()]*)\)")
_SWITCHES_WITH_VALUE = ("\\l", "\\o", "\\t", "\\f", "\\s", "\\*")
_CODE = re.compile(r"0[xX][0-9a-fA-F]{1,4}|[1-9][0-9]{0,4}")


def link_of(instruction: str) -> str:
    kind, words, switches = _parsed(instruction)
    if kind != "HYPERLINK":
        return ""
    place = switches.get("\\l")
    return "".join(words[:1]).replace("\\\\", "\\") + (f"#{place}" if place else "")


def counts_pages(instruction: str) -> bool:
    return _parsed(instruction)[0] in ("PAGE", "NUMPAGES", "SECTIONPAGES")


def shown_by(instruction: str, font: Font) -> list[TextRun]:
    """Some fields store no result, since Word draws them from the instruction."""
    kind, words, switches = _parsed(instruction)
    if kind == "SYMBOL" and words and _CODE.fullmatch(words[0]):
        return [symbol(int(words[0], 0), switches.get("\\f", font.family), font)]
    if kind in ("MACROBUTTON", "GOTOBUTTON"):
        return [TextRun(text, font) for text in instruction.split(None, 2)[2:]]
    if kind == "EQ" and (ruby := _RUBY.search(instruction)):
        return [TextRun(f"{ruby[2]}({ruby[1]})", font)]
    return [TextRun(instruction.strip(), font._replace(code=True))] if kind == "EQ" else []


def symbol(code: int, family: str, font: Font) -> TextRun:
    is_known = 0 < code < 0x110000 and (symbols.is_symbol_font(family) or chr(code).isprintable())
    return TextRun(chr(code) if is_known else symbols.UNKNOWN, font._replace(family=family))


def _parsed(instruction: str) -> tuple[str, list[str], dict[str, str]]:
    tokens = (quoted or bare for quoted, bare in _WORD.findall(instruction))
    kind, words, switches = next(tokens, "").upper(), [], {}
    for token in tokens:
        if len(token) == 2 and token[0] == "\\":
            switches[token] = next(tokens, "") if token in _SWITCHES_WITH_VALUE else ""
        else:
            words.append(token)
    return kind, words, switches
