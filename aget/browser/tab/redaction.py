"""Takes sensitive typed text out of whatever is written, also where the page has echoed it."""

import re
from collections.abc import Iterable

from aget import urls
from aget.browser.plan import Action
from aget.envelope import Json

REDACTED = "<redacted>"

_FREE_TEXT_KEYS = ("text", "selector", "target", "value", "label", "option", "url")


class Redaction:
    def __init__(self, actions: Iterable[Action] = (), is_private: bool = False) -> None:
        self.secrets: list[str] = []
        self.is_sensitive = is_private
        for action in actions:
            self.learn(action)

    def learn(self, action: Action) -> None:
        self.is_sensitive |= action.is_sensitive
        if action.types_secret and (secret := action.get("text").strip()):
            # Longest first, in case one holds another.
            self.secrets = sorted({*self.secrets, secret}, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(_spellings, self.secrets)), re.IGNORECASE)

    def scrub(self, text: str) -> str:
        return self._pattern.sub(REDACTED, text) if self.secrets else text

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
        return written | {key: self.scrub(written[key]) for key in _FREE_TEXT_KEYS if key in written}


def _spellings(secret: str) -> str:
    """A pattern for the text as it is, and as URLs and scripts escape it."""
    return r"(?:\s|\+|%20|%0[9ad]|\\[nrt])+".join("".join(map(_character, word)) for word in secret.split())


def _character(character: str) -> str:
    percent = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    units = character.encode("utf-16-be", errors="replace").hex(" ", 2).split()
    return rf"(?:\\?{re.escape(character)}|{percent}|" + "".join(rf"\\u{unit}" for unit in units) + ")"
