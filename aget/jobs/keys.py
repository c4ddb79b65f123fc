"""The keys that may be pressed. Shortcuts of the browser and the clipboard are not among them."""

from aget.errors import usage_error

_NAMES = (
    "Enter Escape Tab Space Backspace Delete Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight"
)
_MODIFIERS = {"shift": "Shift", "control": "Control", "ctrl": "Control", "alt": "Alt", "meta": "Meta"}
_KEYS = {name.lower(): name for name in _NAMES.split()} | {"esc": "Escape", "return": "Enter", " ": "Space"}


def spelled(written: str, subject: str = "The key") -> str:
    """As Playwright spells it."""
    before, _, last = written[:-1].rpartition("+")
    last += written[-1:]
    modifiers = [_MODIFIERS.get(name.lower(), "") for name in before.split("+")] if before else []
    is_character = len(last) == 1 and last.isascii() and last.isprintable()
    key = _KEYS.get(last.lower(), last if is_character else "")
    if not key or not all(modifiers):
        retry = f"Give one character, or one of {_NAMES}; Shift+, Control+, Alt+ or Meta+ may come first."
        raise usage_error(f"{subject} is not known.", retry)
    if key.lower() in ("v", "c", "x") and {"Control", "Meta"} & set(modifiers):
        raise usage_error(f"{subject} would use the clipboard.", "Use type to enter text.")
    return "+".join([*modifiers, key])
