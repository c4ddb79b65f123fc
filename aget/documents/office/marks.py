"""Noncharacters that carry through anydoc's text what its model has no place for."""

RAISED = "\ufdd1", "\ufdd2"
LOWERED = "\ufdd3", "\ufdd4"


def shifted(text: str | None, shift: str) -> str | None:
    """Marks text that is off its line. Formats give the shift as a word, or as a number with a sign."""
    if not text or not shift.strip("0%") or shift == "baseline":
        return text
    return text.join(LOWERED if shift.startswith(("-", "sub")) else RAISED)
