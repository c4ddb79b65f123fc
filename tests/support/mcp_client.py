"""Drives the installed MCP server with the SDK's own client."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters

from support.cli import BIN


def drive(scenario, *flags, local=True):
    """The tests' sites are on loopback."""
    flags += ("--allow-local",) * local

    async def connected():
        server = StdioServerParameters(
            command=str(BIN / "aget"), args=["mcp", *map(str, flags)], env=dict(os.environ)
        )
        async with asyncio.timeout(90), Client(server) as client:

            async def call(tool, fails=False, on_progress=None, **arguments):
                result = await client.call_tool(tool, arguments, progress_callback=on_progress)
                assert result.is_error is fails, result.content
                return result.content[0].text

            await scenario(client, call)

    # The tests' own thread is inside the reactor's loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, connected()).result()
