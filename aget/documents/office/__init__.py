"""Office files and books. Each format's reader fills one model, and one writer makes HTML of it."""
