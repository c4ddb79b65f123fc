"""Many hosts on loopback: a list sorted by host beside a mixed one, and hanging hosts beside none."""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from harness import BIN

PAGE = b"<title>Page</title><main><h1>Page</h1><p>Some text, written out at a little length.</p></main>"
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE)


async def batch(
    pages: Sequence[tuple[int, int]], options: str, latency: float = 0, hanging: Collection[int] = ()
) -> tuple[int, float]:
    """How many of the (host, page) pairs were answered, and the seconds from first request to last answer."""
    asked, answered = [], []

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = int(writer.get_extra_info("sockname")[0].rpartition(".")[2])
        with contextlib.suppress(ConnectionError):
            while line := await reader.readline():
                if line == b"\r\n" and host not in hanging:
                    asked.append(time.monotonic())
                    await asyncio.sleep(latency)
                    writer.write(REPLY)
                    answered.append(time.monotonic())
        writer.close()

    servers = {host: await asyncio.start_server(serve, f"127.0.0.{host}", 0) for host in dict(pages)}
    origins = {host: "http://{}:{}".format(*s.sockets[0].getsockname()) for host, s in servers.items()}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "urls").write_text("".join(f"{origins[host]}/{page}\n" for host, page in pages))
        command = f"AGET_HOME=home {BIN}/aget batch --file urls --large {options} >log 2>&1"
        await (await asyncio.create_subprocess_shell(command, cwd=scratch)).wait()
    for server in servers.values():
        server.close()
    return len(answered), answered[-1] - asked[0]


def by_host(hosts: int, pages: int) -> list[tuple[int, int]]:
    return [(host, page) for host in range(1, hosts + 1) for page in range(pages)]


async def main() -> None:
    _, mixed = await batch(sorted(by_host(10, 20), key=lambda pair: pair[1]), "--delay 1 --concurrency 2")
    _, in_order = await batch(by_host(10, 20), "--delay 1 --concurrency 2")
    print(
        f"10 hosts, --delay 1: mixed {mixed:.1f} s, sorted by host {in_order:.1f} s, {in_order / mixed:.2f}x"
    )
    rates = []
    for hanging in ((), range(1, 201, 10)):
        pages, seconds = await batch(by_host(200, 5), "--delay 0", 0.2, hanging)
        rates.append(pages / seconds)
        print(f"200 hosts, {len(hanging)} hanging: {pages} pages, {rates[-1]:.1f} a second")
    print(f"Throughput with hanging hosts: {rates[1] / rates[0]:.0%}")


if __name__ == "__main__":
    asyncio.run(main())
