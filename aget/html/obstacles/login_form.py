"""A page that is a login form and little else."""

import re

from aget.html import tree
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.obstacles.short_page import ShortPage, type_of
from aget.html.tree import Element

# What a form's page may say besides, when it does not call itself a login page.
MAX_UNNAMED_CHARS = 350
MAX_UNNAMED_LINK_CHARS = 400

LOG_IN = (
    r"(?:log|sign)[- ]?(?:in|on)|anmeld(?:en|ung)|einloggen|connexion|se connecter|iniciar sesi[óo]n|acceder"
    r"|entrar|accedi|inloggen|aanmelden|zaloguj(?: się)?|logga in|giriş(?: yap)?|войти|вход|登录|登入|ログイン|로그인"
)
_NAMES = (
    rf"(?:\w+[ ,]+){{0,3}}(?:{LOG_IN}|authenticat\w+|welcome back|session (?:has )?(?:expired|timed out))\b"
)
_SIGN_UP = (
    r"\W*(?:sign[- ]?up|regist\w+|create (?:an? |your )?account|join|(?:reset|change) (?:your )?password)"
)
_ACCOUNT_FIELD = r"user|login|e-?mail|identifier|account"
_PROVIDER = r"(?:(?:log|sign)[- ]?in|continue) (?:with|using|via) |single sign.on"


def is_login_form(page: ShortPage, model: PageModel) -> bool:
    if page.quoted_chars or not (page.fields or len(page.text) < MAX_UNNAMED_CHARS):
        return False
    is_named = any(re.match(_NAMES, name.lower()) for name in page.names if len(name) < 80)
    # A form in the site's banner is on every page.
    shown = [
        field
        for field in page.fields
        if not model.is_hidden(field) and model.landmarks.around(field, landmarks.BANNER) is None
    ]
    passwords = [field for field in shown if type_of(field) == "password"]
    if not passwords:
        return is_named and _asks_for_account(page, shown)
    if all(field.get("autocomplete") == "new-password" for field in passwords) and not is_named:
        return False
    if is_named:
        return True
    # Forums and shops have a small form beside their content; other forms set a password.
    others = sum(type_of(field) in ("text", "email", "tel", "textarea") for field in shown)
    return (
        len(passwords) == 1
        and others <= 2
        and len(page.text) < MAX_UNNAMED_CHARS
        and page.link_chars < MAX_UNNAMED_LINK_CHARS
        and not any(re.match(_SIGN_UP, name.lower()) for name in page.names)
        and not _has_content_beside(passwords[0], page)
    )


def _asks_for_account(page: ShortPage, shown: list[Element]) -> bool:
    """Single sign-on asks for the name first, or only offers its providers."""
    if len(page.text) > MAX_UNNAMED_CHARS * 2:
        return False
    described = (
        " ".join(field.get(name, "") for name in ("type", "name", "id", "autocomplete")).lower()
        for field in shown
        if type_of(field) in ("text", "email")
    )
    buttons = (tree.line_of(button).lower() for button in page.root.iter("a", "button"))
    return any(re.search(_ACCOUNT_FIELD, field) for field in described) or (
        len(page.text) < MAX_UNNAMED_CHARS and any(re.match(_PROVIDER, button) for button in buttons)
    )


def _has_content_beside(password: Element, page: ShortPage) -> bool:
    around = set(password.iterancestors())
    regions = list(page.root.iter("main", "article"))
    return bool(regions) and around.isdisjoint(regions)
