"""An uncached get through a running `aget mcp`, beside `curl URL | trafilatura --markdown`."""

import os
import tempfile

from anyio.from_thread import start_blocking_portal
from harness import BIN, manual, race, serve, shell
from mcp import Client, StdioServerParameters

if __name__ == "__main__":
    with (
        serve(manual("python")) as origin,
        tempfile.TemporaryDirectory() as home,
        start_blocking_portal() as portal,
    ):
        url = f"{origin}/library/json.html"
        server = StdioServerParameters(
            command=f"{BIN}/aget", args=["mcp"], env=os.environ | {"AGET_HOME": home}
        )
        with portal.wrap_async_context_manager(Client(server)) as client:

            def get() -> None:
                assert not portal.call(client.call_tool, "get", {"url": url, "fresh": True}).is_error

            peer = shell(f"curl -s {url} | {BIN}/trafilatura --markdown")
            race({"curl | trafilatura --markdown": peer, "aget mcp, warm and uncached": get}, rounds=11)
