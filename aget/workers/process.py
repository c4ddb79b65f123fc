"""Settings of the whole process, for one that lives long or serves many callers."""

import contextlib
import gc
import os
from collections.abc import Iterator


def collect_rarely() -> None:
    """Spares the garbage collector the modules that are loaded, and the many objects of each page."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    gc.enable()


@contextlib.contextmanager
def using_environment(environment: dict[str, str]) -> Iterator[None]:
    """A caller's variables hold for its call, and no longer."""
    own = dict(os.environ)
    if environment == own:
        yield
        return
    os.environ.clear()
    os.environ.update(environment)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(own)
