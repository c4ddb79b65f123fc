"""Takes sensitive typed text out of whatever is written, also where the page has echoed it."""

import re
from collections.abc import Iterable

from aget import urls
from aget.browser.plan import Action
from aget.envelope import Json, to_json

REDACTED = "<redacted>"

_FREE_TEXT_KEYS = ("text", "selector", "target", "value", "label", "option", "url", "to")


class Redaction:
    def __init__(self, actions: Iterable[Action] = (), is_private: bool = False) -> None:
        self.secrets: list[str] = []
        self._passwords: set[str] = set()
        self.is_sensitive = is_private
        for action in actions:
            self.learn(action)

    def learn(self, action: Action) -> None:
        self.is_sensitive |= action.is_sensitive
        if action.types_secret:
            self.hide(action.get("text"))

    def hide(self, secret: str, is_password: bool = False) -> None:
        self.is_sensitive = True
        if secret := secret.strip():
            self._passwords |= {secret} if is_password else set()
            # Longest first, in case one holds another.
            self.secrets = sorted({*self.secrets, secret}, key=len, reverse=True)
            self.pattern = re.compile("|".join(map(_spellings, self.secrets)), re.IGNORECASE)

    def scrub(self, text: str) -> str:
        return self.pattern.sub(REDACTED, text) if self.secrets else text

    def finds(self, text: str) -> bool:
        return bool(self.secrets and self.pattern.search(text))

    def finds_password(self, text: str) -> bool:
        """Other secrets, such as a user's name, can be part of a login's cookie."""
        return any(re.search(_spellings(password), text, re.IGNORECASE) for password in self._passwords)

    def quoted(self, text: str, max_chars: int) -> str:
        """A page's words on one line and in quotation marks, which they cannot end."""
        words = " ".join(self.scrub(text).split())
        words = "".join(filter(str.isprintable, words[:max_chars])) + "…" * (len(words) > max_chars)
        return to_json(words)

    def scrub_url(self, url: str) -> str:
        """Typing cannot change the origin, and links still need it."""
        origin = urls.origin(url) if url.startswith(urls.origin(url)) else ""
        return origin + self.scrub(url.removeprefix(origin))

    def shown_url(self, url: str) -> str:
        """An address as replies and records give it. In a sensitive run it loses its query and fragment."""
        if not self.is_sensitive or url == "current-tab":
            return url
        if urls.is_raw(url) or url.startswith("data:"):
            return f"{url.partition(':')[0]}:{REDACTED}"
        return self.scrub_url(urls.redacted(url))

    def scrub_action(self, action: Action) -> Json:
        written = action.given | action.durable_target
        if "options" in written:
            written["options"] = [self.scrub(option) for option in written["options"]]
        return written | {key: self.scrub(written[key]) for key in _FREE_TEXT_KEYS if key in written}


def _spellings(secret: str) -> str:
    """A pattern for the text as it is, and as URLs, markup and scripts escape it."""
    return r"(?:\s|\+|%(?:25)*20|%0[9ad]|\\[nrt])+".join(
        "".join(map(_character, word)) for word in secret.split()
    )


def _character(character: str) -> str:
    percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace"))
    units = character.encode("utf-16-be", errors="replace").hex(" ", 2).split()
    # An entity comes first, or its ampersand alone would match.
    entity = "" if character.isalnum() else r"&(?:amp;)*(?:#x?0*[0-9a-f]{2,6}|[a-z]{2,6});|"
    return (
        rf"(?:{entity}\\?{re.escape(character)}|{percent}|" + "".join(rf"\\u{unit}" for unit in units) + ")"
    )
