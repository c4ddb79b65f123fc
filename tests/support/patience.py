"""aget gives up on some things after a few seconds, which a busy machine reaches with no fault.

So tests, and the commands that they fork, run with these values. A test of what happens at such a limit is
marked `real_patience`.
"""

from importlib import import_module

VARIABLE = "TESTS_ARE_PATIENT"
SECONDS = 20
# The first fork of a test process waits until all of aget is loaded.
STARTING_SECONDS = 120
VALUES = {
    "aget.browser.dom": {"FRAME_SECONDS": SECONDS},
    "aget.browser.tab.perform": {"GRACE_SECONDS": SECONDS},
    "aget.browser.tab.session": {"DEFAULT_ACTION_TIMEOUT_MS": SECONDS * 1000},
    "aget.browser.users_chrome": {"ANSWER_SECONDS": SECONDS},
    "aget.cli.warm_worker": {"CALLER_SECONDS": SECONDS},
    "aget.crawling.traversal": {"PATIENCE_SECONDS": SECONDS},
    "aget.engine.dispatcher": dict.fromkeys(
        ("MIN_SLOT_SECONDS", "MAX_SLOT_SECONDS", "HANG_SECONDS"), SECONDS
    ),
    "aget.engine.download.robots": {"PATIENCE_SECONDS": SECONDS},
    "aget.engine.download.stylesheets": {"MAX_SECONDS": SECONDS},
    "aget.engine.page_reader": {"HANG_SECONDS": SECONDS},
    "aget.logins.login_pending": {"ANSWER_SECONDS": STARTING_SECONDS},
    "aget.logins.login_window": {"TAB_SECONDS": SECONDS},
    "aget.resident.client": {"PATIENCE_SECONDS": STARTING_SECONDS},
    "aget.resident.handover": {"GREETING_SECONDS": SECONDS},
}


def apply(assign=setattr):
    for module, values in VALUES.items():
        for name, value in values.items():
            assign(import_module(module), name, value)
