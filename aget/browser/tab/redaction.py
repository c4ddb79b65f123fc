"""Takes sensitive typed text out of whatever is written, also where the page has echoed it."""

import re

from aget import urls
from aget.browser.tab.plan import Action, Plan
from aget.envelope import Json

REDACTED = "<redacted>"

_FREE_TEXT_KEYS = ("text", "selector", "target", "value", "label", "option", "url")


class Redaction:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.secrets: list[str] = []
        for action in plan.actions:
            self.learn(action)

    def learn(self, action: Action) -> None:
        if action.types_secret and action.text.strip():
            # Longest first, in case one holds another.
            self.secrets = sorted({*self.secrets, action.text.strip()}, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(_spellings, self.secrets)), re.IGNORECASE)

    def scrub(self, text: str) -> str:
        return self._pattern.sub(REDACTED, text) if self.secrets else text

    def scrub_url(self, url: str) -> str:
        """Typing cannot change the origin, and links still need it."""
        origin = urls.origin(url) if url.startswith(urls.origin(url)) else ""
        return origin + self.scrub(url.removeprefix(origin))

    def scrub_action(self, written: Json) -> Json:
        return written | {key: self.scrub(written[key]) for key in _FREE_TEXT_KEYS if key in written}

    def request(self) -> Json:
        """The plan as it may be kept."""
        shown = []
        for action, written in zip(self._plan.actions, self._plan.written["actions"], strict=True):
            kept = self.scrub_action(written)
            if action.types_secret:
                kept |= {"text": REDACTED, "text_redacted": True, "text_chars": len(action.text)}
            shown.append(kept)
        return self._plan.written | {"actions": shown}


def _spellings(secret: str) -> str:
    """A pattern for the text as it is, and as URLs and scripts escape it."""
    return r"(?:\s|\+|%20|%0[9ad]|\\[nrt])+".join("".join(map(_character, word)) for word in secret.split())


def _character(character: str) -> str:
    percent = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    units = character.encode("utf-16-be", errors="replace").hex(" ", 2).split()
    return rf"(?:\\?{re.escape(character)}|{percent}|" + "".join(rf"\\u{unit}" for unit in units) + ")"
