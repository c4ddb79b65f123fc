"""Spares a long run most of the garbage collector's work."""

import gc


def collect_rarely() -> None:
    """For a long run. What is loaded by now stays for good, and one page makes thousands of objects."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    gc.enable()
