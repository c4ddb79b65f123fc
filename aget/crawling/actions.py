"""Tells links that change something on a site, such as "Delete", from links that only show a page."""

import re
from collections.abc import Sequence
from enum import StrEnum
from urllib.parse import unquote, unquote_plus

from aget import urls
from aget.extraction.document import Control, Link
from aget.html import verbs
from aget.html.verbs import VerbKind, VerbPhrase


class Effect(StrEnum):
    """Why a link is not followed, as the summary names it. The gravest comes first."""

    LOGOUT = "logout"
    PLAIN = "action"
    POSSIBLE = "possible_action"
    BUTTON = "button"
    """The link is a button. The same address may still be followed from an ordinary link."""


ACTION_KEY = r"(?:(?:_|ve|form_?|page_?)?action|do|act|op|cmd|task|mode)"

_LOGOUT = r"(?:log|sign)[-_ ]?(?:me )?(?:out|off)"
_LOGOUT_ADDRESS = re.compile(
    rf"(?:^|[/=?&:_-]|user|do|3A)(?:{_LOGOUT}|end[-_]?session|session/(?:destroy|end)|abmelden|deconnexion)"
    r"(?:$|[/?&=]|\.(?!html?\b|md\b))",
    re.IGNORECASE,
)
_LOGOUT_TEXT = re.compile(
    rf"\W*(?:{_LOGOUT}|abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|cerrar sesión|sair|esci|uitloggen"
    r"|wyloguj(?: się)?|logga ut|çıkış(?: yap)?|выйти|выход|退出(?:登录)?|登出|注销|ログアウト|로그아웃)"
    r"(?:\s*[(\[].*)?\W*",
    re.IGNORECASE,
)
_ACTION_KEY = re.compile(rf"{ACTION_KEY}|_?method|operation|command")
_FORGERY_TOKEN_KEY = re.compile(
    r".*(?:[cx]srf|verificationtoken|wpnonce).*|_token|_nonce|authenticity_token|atl_token|sesskey|sectok"
    r"|form_?(?:key|token|hash)|(?:security|sec)_?token|my_post_key"
)
# These parameters hold a search term or a page name, so a verb in them means nothing.
_NAMING_KEY = re.compile(
    r"[qsk]|id|.*(?:query|search|term|word|title|name|tag|label|topic|slug|highlight|filter|sort|order"
    r"|status|state|type|category|tab|view|path|file|doc|idx|ns)s?(?:\[.*)?|utm_.*"
)
_ID = re.compile(r"\d+|(?=\D*+\d)[0-9a-fA-F-]{12,}|[A-Z]+-\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ID_KEY = re.compile(r".*id|ids.*|pk|key")
# These choose how a page is shown, and name nothing to act on.
_DISPLAY_KEY = re.compile(
    r"p|page[ds]?|per_page|start|offset|limit|after|before|cursor|lang|hl|locale|v|version|tabs?|view|sort"
    rf"|highlight|ref|utm_.*|{ACTION_KEY}"
)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm)$", re.IGNORECASE)
_FILE = re.compile(r"\.(?:[a-z]{1,5}|[a-z]+\d)$")
_MANUAL_FOLDERS = frozenset(
    "doc docs documentation manual man handbook help hc kb faq guide guides reference tutorial tutorials "
    "learn howto how-to".split()
)
# A name directly in one of these folders is a title, which may be any word. Its actions lie beneath it.
_TITLED_FOLDERS = frozenset("wiki w blog news articles posts questions t topics tag tags tagged".split())
_VIEW_NAMES = frozenset("history revisions diff raw print source export annotate".split())


class _Address:
    def __init__(self, url: str) -> None:
        path, _, query = url.split("/", 3)[-1].replace("#!/", "/").replace("#/", "/").partition("?")
        self.segments = [unquote(part.partition(";")[0]) for part in path.split("/") if part]
        pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
        self.query = [(unquote_plus(key), unquote_plus(value)) for key, _, value in pairs]
        self.keys = [key.lower() for key, _ in self.query if not _DISPLAY_KEY.fullmatch(key)]
        self.has_id = any(map(_ID_KEY.fullmatch, self.keys))
        last = self.segments[-1] if self.segments else ""
        self.is_file = bool(_FILE.search(last)) and not _SCRIPT.search(last) and not self.has_id
        self.is_record = self.keys == ["id"] if self.keys else bool(_ID.fullmatch(last))
        # The last part of the path that is no id says what the address is for.
        self.place = max((n for n, part in enumerate(self.segments) if not _ID.fullmatch(part)), default=0)
        self.folders = [part.lower() for part in self.segments[: self.place]]
        self.is_in_manual = not _MANUAL_FOLDERS.isdisjoint(self.folders)
        self.name = _SCRIPT.sub("", self.segments[self.place]) if self.segments else ""
        self.phrase = verbs.phrase(self.name if self.is_file else _FILE.sub("", self.name))

    def names_record(self) -> bool:
        """Whether an id stands beside the name, or in the query."""
        before, after = self.segments[: self.place][-1:], self.segments[self.place + 1 :]
        beside = [part for part in before + after if _ID.fullmatch(part)]
        return self.has_id or any(not _YEAR.fullmatch(part) for part in beside)

    def is_title(self) -> bool:
        """Whether the name lies where authors choose names, as in a manual or a wiki."""
        if self.has_id or not self.folders:
            return False
        if "wiki" in self.folders and not self.name.islower():
            return True
        if self.phrase and self.phrase.is_bare and (self.names_record() or self.keys):
            return False
        return self.is_in_manual or self.folders[-1] in _TITLED_FOLDERS


def ends_login(link: Link) -> bool:
    """Whether following a link would log the user out, going by its address or its text."""
    address = link.url.split("/", 3)[-1]
    return bool(_LOGOUT_ADDRESS.search(address) or _LOGOUT_TEXT.fullmatch(link.text))


def of_address(url: str, has_login: bool) -> Effect | None:
    """Judge a link by its address alone. `of_links` finds all that this does, and more."""
    if has_login and ends_login(Link(url, "")):
        return Effect.LOGOUT
    address = _Address(url)
    return _gravest([_of_query(address), _of_path(address)], has_login)


def of_links(
    links: Sequence[Link], page_url: str, all_links: Sequence[Link], has_login: bool
) -> dict[str, Effect]:
    """Those of a page's `links` that act."""
    tools = _tools_of(page_url, all_links)
    found: dict[str, Effect] = {}
    pages = set()
    for link in links:
        address, said = _Address(link.url), verbs.phrase(link.text)
        signs = [found.get(link.url), _of_query(address), _of_path(address)]
        signs += [_of_control(link.control, address, has_login)]
        signs += [_of_text(link.text, said, address, has_login) if said else None]
        if link.url in tools:
            is_named = said and said.is_bare and link.text.istitle() and said.kind is not VerbKind.VAGUE
            signs.append(Effect.PLAIN if is_named else None if address.is_title() else Effect.POSSIBLE)
        if "token" in address.keys and not address.is_file:
            signs.append(Effect.POSSIBLE)
        if has_login and ends_login(link):
            signs.append(Effect.LOGOUT)
        if action := _gravest(signs, has_login):
            found[link.url] = action
        else:
            pages.add(link.url)
    return {url: action for url, action in found.items() if action != Effect.BUTTON or url not in pages}


def is_tool(ending: str) -> bool:
    """Whether a path's ending names an action or a view of its page, as `edit` and `history` do."""
    name = ending.partition("?")[0].rstrip("/")
    return name in _VIEW_NAMES or bool((said := verbs.phrase(name)) and said.is_bare)


def _gravest(signs: Sequence[Effect | None], has_login: bool) -> Effect | None:
    """The most serious sign. Without a login there is no account to harm, so `POSSIBLE` is ignored."""
    if not any(signs):
        return None
    return next((one for one in Effect if one in signs and (has_login or one != Effect.POSSIBLE)), None)


def _of_query(address: _Address) -> Effect | None:
    signs = [_of_parameter(key, value, address) for key, value in address.query]
    return _gravest(signs, has_login=True)


def _of_parameter(key: str, value: str, address: _Address) -> Effect | None:
    name = key.lower()
    if (value and _FORGERY_TOKEN_KEY.fullmatch(name)) or (
        value == "1" and re.fullmatch("[0-9a-f]{32}", name)
    ):
        return Effect.PLAIN
    if _ACTION_KEY.fullmatch(name):
        if name == "_method" and value.lower() != "get":
            return Effect.PLAIN
        said = verbs.phrase(value)
        if not said or (name, value) == ("mode", "new") or _VIEW_NAMES.intersection(verbs.words(value)):
            return None
        return Effect.PLAIN if said.kind in (VerbKind.FINAL, VerbKind.FORM) else Effect.POSSIBLE
    if _NAMING_KEY.fullmatch(name) or value.lower() in ("0", "false", "no"):
        return None
    # As in `?delete=7` or `?add-to-cart=7`. The verb of `?disable_cache=1` only sets how the page is shown.
    if (said := verbs.phrase(key)) and said.kind is not VerbKind.VAGUE and "/" not in value:
        is_switch = not said.is_bare and value.lower() in ("", "1", "true", "yes")
        is_plain = (said.kind is VerbKind.FINAL and not is_switch) or "cart" in name
        return Effect.PLAIN if is_plain else Effect.POSSIBLE
    # As in `?r=post/delete&id=7`. A value that starts at the root is where to return to.
    said = None if value.startswith(("/", "http")) else verbs.phrase(value.rpartition("/")[2])
    if said and said.is_bare and said.kind is not VerbKind.VAGUE and value.islower():
        return Effect.PLAIN if said.kind is VerbKind.FINAL and address.has_id else Effect.POSSIBLE
    return None


def _of_path(address: _Address) -> Effect | None:
    if (action := _of_name(address)) or address.is_in_manual:
        return action
    # As in `/delete/notes.txt` or `/_new/main/`.
    for folder in address.segments[: address.place]:
        if "wiki" in address.folders and not folder.islower():
            continue
        said = verbs.phrase(folder)
        if said and said.is_bare and (said.kind is VerbKind.FINAL or said.verb == "edit" or folder[0] == "_"):
            return Effect.POSSIBLE
    return None


def _of_name(address: _Address) -> Effect | None:
    said = address.phrase
    if address.is_file:
        # As in `/orders/7/cancel.html`. The number may also be a manual's version.
        said = verbs.phrase(_FILE.sub("", address.name))
        is_aimed = said and said.is_bare and said.kind is VerbKind.FINAL and address.names_record()
        return Effect.POSSIBLE if is_aimed and not address.is_title() else None
    if not said or address.is_title():
        return None
    if said.kind is VerbKind.FINAL:
        is_route = said.is_bare or address.has_id or bool(_SCRIPT.search(address.segments[address.place]))
        is_aimed = address.names_record() or bool(address.keys) or said.verb == "unsubscribe"
        is_version = address.is_in_manual and not address.keys
        return Effect.PLAIN if is_route and is_aimed and not is_version else Effect.POSSIBLE
    if said.is_bare and said.kind is not VerbKind.VAGUE:
        return Effect.POSSIBLE
    is_aimed = address.names_record() and (said.is_bare or said.kind is not VerbKind.VAGUE)
    return Effect.POSSIBLE if is_aimed else None


def _of_control(control: str, address: _Address, has_login: bool) -> Effect | None:
    if control == Control.CONFIRMS:
        return Effect.PLAIN
    # Sites dress their links to the next page, and to their manual, as buttons too.
    is_page = address.is_file or address.is_title() or (address.query and not address.keys)
    is_button = control == Control.SENDS or (control == Control.BUTTON and has_login and not is_page)
    return Effect.BUTTON if is_button else None


def _of_text(text: str, said: VerbPhrase, address: _Address, has_login: bool) -> Effect | None:
    if not address.is_in_manual and said._replace(is_bare=True) in map(verbs.phrase, address.folders):
        # As in `/rename/notes.txt`, but not a chapter `/install/linux`.
        return Effect.POSSIBLE if said.is_bare or said.kind is not VerbKind.VAGUE else None
    if address.is_file or said.kind is VerbKind.VAGUE:
        return None
    if address.is_title():
        # A manual's `DELETE` and a wiki's `Restore` are pages, where `/wiki/new` is not.
        is_route = address.phrase and address.phrase.is_bare and address.name.islower()
        is_order = text[:1].isupper() and not text.isupper() and verbs.words(text)[0] == said.verb
        return Effect.POSSIBLE if is_route and is_order else None
    if address.phrase:
        # The text and the name agree, as "Edit profile" and `/edit-profile` do.
        return Effect.POSSIBLE if address.phrase.kind is not VerbKind.VAGUE or said.is_bare else None
    named = [address.name, *(value for _, value in address.query)]
    if any(said.verb in verbs.words(name) for name in named):
        return None  # The text is the page's name.
    if not said.is_bare and (said.kind is not VerbKind.FINAL or address.is_record):
        return None  # Titles start with verbs too.
    if not address.keys or address.is_record:
        return Effect.BUTTON if has_login else None  # A form's "Cancel" leads back to a page.
    is_plain = said.is_bare and said.kind is VerbKind.FINAL and len(address.keys) > 1 and not text.isupper()
    return Effect.PLAIN if is_plain else Effect.POSSIBLE


def _tools_of(page_url: str, links: Sequence[Link]) -> set[str]:
    """Links that add a verb to their page's address, unless they stand among ordinary subpages."""
    beneath = urls.without_fragment(page_url).partition("?")[0] + "/"
    names = {link.url: link.url.removeprefix(beneath) for link in links if link.url.startswith(beneath)}
    if not urls.path(page_url).strip("/") or not all(map(is_tool, names.values())):
        return set()
    return {url for url, name in names.items() if verbs.phrase(name.partition("?")[0])}
