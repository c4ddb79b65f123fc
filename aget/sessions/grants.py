"""The local hosts that a model may reach, because the user gave it a login for them."""

import contextlib
from collections.abc import Sequence

from aget.errors import AgetError
from aget.network.reach import Reach
from aget.sessions import store


def reach_for(refuse_local: bool, local_sessions: Sequence[str]) -> Reach:
    if not refuse_local:
        return Reach()
    sessions = []
    for name in local_sessions:
        with contextlib.suppress(AgetError):  # One that has been deleted grants nothing.
            sessions.append(store.load(name))
    return Reach(lambda url: any(session.covers(url) for session in sessions))
