"""Fonts that draw other signs in the place of letters: "m" in Symbol is "μ"."""

from functools import cache

UNKNOWN = "\ufffd"

# Word stores these signs at their code, or this far above it.
_PRIVATE = 0xF000
# Each string holds the signs from its code on.
_SYMBOL = {
    0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_WINGDINGS = {
    0x21: "✏✂✁👓🔔📖🕯☎✆✉✉📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖱🖲💻🖴💾💾✇✍✍",
    0x41: "✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉♊♋♌♍♎♏♐♑♒♓&&",
    0x6C: "●❍■☐☐❑❒⬧⧫◆❖⬥☒⮹⌘❀✿❝❞",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○○○◉◎○▪☐▲✦★✶✴✹✵",
    0xD5: "⌫⌦⮘➢⮙⮛⮈➲⮉⮋←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▭▫✗✓☒☑",
}
_FONTS = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "standardsymbolsps": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": {0x4F: "✗✓☒☑☒☒⊗⊗", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x95: "••●●○○○", 0xA0: "▪■■☐☐☐☐"},
    "wingdings3": {0x21: "←→↑↓↖↗↙↘", 0x66: "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷"},
    "webdings": {0x33: "◀▶▲▼", 0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"},
    "zapfdingbats": {0x33: "✓✔✕✖✗✘", 0x48: "★", 0x6C: "●❍■❏❐❑❒▲▼◆❖"},
}


def is_symbol_font(family: str) -> bool:
    return _signs(family) is not None


def translated(text: str, family: str) -> str:
    """The text as it is drawn. A sign with no known character is `UNKNOWN`."""
    signs = _signs(family)
    return text if signs is None else text.translate(signs)


@cache
def _signs(family: str) -> dict[int, str] | None:
    rows = _FONTS.get(family.lower().strip("'\"").replace(" ", ""))
    if rows is None:
        return None
    signs = dict.fromkeys(range(0x20, 0x100), UNKNOWN) | {0x20: " ", 0xA0: " "}
    for start, row in rows.items():
        signs.update(enumerate(row, start))
    return signs | {_PRIVATE + code: sign for code, sign in signs.items()}
