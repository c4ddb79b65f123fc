"""Time and peak memory, workers included, for 5,000 and 50,000 pages of a generated site."""

import asyncio
import multiprocessing
import socket
import tempfile

from harness import BIN, peak_memory

PARAGRAPH = "<p>Paragraph {} of page {} explains, at some length, what the <code>worker</code> does next.</p>"


def page(number: int) -> bytes:
    links = "".join(
        f'<li><a href="/{n}">Page {n}</a>' for n in [*range(10), *range(4 * number + 1, 4 * number + 5)]
    )
    text = "".join(PARAGRAPH.format(line, number) for line in range(20))
    return f"<!doctype html><title>Page {number}</title><nav><ul>{links}</ul></nav><main><h1>Page {number}</h1>{text}</main>".encode()


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while name := (await reader.readuntil(b"\r\n\r\n")).split()[1][1:]:
            body = page(int(name)) if name.isdigit() else b""
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s"
                % (len(body), body)
            )
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


def serve_site(listener: socket.socket) -> None:
    async def serve() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(serve())


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve_site, args=[listener], daemon=True).start()
    for pages in (5_000, 50_000):
        with tempfile.TemporaryDirectory() as home:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/0"
            seconds, megabytes = peak_memory(
                f"AGET_HOME={home} {BIN}/aget crawl {url} --large --delay 0 --limit {pages}"
            )
            print(f"{pages} pages: {seconds:.1f} s, {megabytes:.0f} MB at the peak")
