"""A page that says only that the page does not exist."""

import re

from aget.html.obstacles.short_page import ShortPage

MAX_CHARS = 600

_THING = (
    r"(?:page|file|article|product|item|post|content|document|resource|url|topic|video|user|profile|listing)"
)
_SAYS = (
    rf"(?:{_THING} )?(?:was )?not found|nothing (?:was )?(?:found|here)|page (?:unavailable|missing)"
    rf"|(?:th(?:e|is|at) )?(?:requested )?{_THING}(?: (?:that )?you\b.{{0,30}}?)? (?:(?:can.?t|cannot|could ?n.t|could not"
    r"|can not) be found|(?:was|is) not found|does ?n.t exist|does not exist|no longer exists"
    r"|(?:is no longer|is not|isn.t) available)(?: yet)?"
    rf"|(?:we )?(?:can.?t|cannot|could ?n.t|could not) (?:seem to )?find (?:th(?:e|is|at) {_THING}|what you).{{0,40}}"
    r"|(?:die )?seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|página não encontrada|pagina (?:non trovata|niet gevonden)|nie znaleziono strony|sidan hittades inte"
    r"|sayfa bulunamadı|страница не найдена|页面(?:不存在|未找到)|找不到页面|ページが見つかりません(?:でした)?"
    r"|페이지를 찾을 수 없습니다"
)
_NUMBER = r"(?:(?:http |error |fehler |erreur |erro |ошибка )*404(?: error)?)"
_NAME = (
    rf"\W*(?:(?:wh)?oo+ps|sorry|uh.oh|oh no|error)?\W*(?:{_NUMBER}|{_NUMBER}?\W*(?:{_SAYS})\W*{_NUMBER}?)\W*"
)


def is_not_found(page: ShortPage) -> bool:
    """The whole of a name must say so: "Fixing 404 errors" is an article."""
    if len(page.text) > MAX_CHARS or page.quoted_chars > len(page.text):
        return False
    opening = re.split(r"(?<=[.!])\s", page.text)[0] if not page.headings else ""
    return any(re.fullmatch(_NAME, name.lower()) for name in [*page.names, opening] if len(name) < 120)
