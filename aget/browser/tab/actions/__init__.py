"""One function for each kind of action. Its `@kind` line names it as plans do, and says what it does.

To add one, write its function in a module that is imported here,
and declare its options as an `ActionJob` in `jobs/browse.py`.
Plans accept it once its keys are in the published format, `schemas/actions.json`.
"""

from aget.browser.tab.actions import forms, keyboard, mouse, navigation, reading, upload, view, windows  # noqa: F401
from aget.browser.tab.perform import KINDS

__all__ = ["KINDS"]
