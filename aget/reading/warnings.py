"""Keeps a reply's warnings in proportion to its budget."""

SHARE_OF_BUDGET = 0.1
# However small the budget, a warning must still say what is missing.
MIN_TOKENS = 60


def within_budget(warnings: list[str], max_tokens: int | None) -> list[str]:
    if max_tokens is None:
        return warnings
    from aget.reading import tokens

    room, kept = max(MIN_TOKENS, int(max_tokens * SHARE_OF_BUDGET)), list[str]()
    for warning in warnings:
        end = tokens.reach(warning, 0, room)
        if kept and end < len(warning):
            return [*kept, f"Warnings left out: {len(warnings) - len(kept)}. A larger budget shows them."]
        kept.append(warning if end == len(warning) else f"{warning[:end]}…")
        room -= tokens.count(kept[-1])
    return kept
