"""Writes small DOC and PPT files."""

from itertools import accumulate
from struct import pack

_END, _FREE, _SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 512


def compound(streams):
    """Each stream is padded, since a short one would have to lie in a second kind of sector."""
    chain, entries, body = [0xFFFFFFFD, _END], [("Root Entry", 5, _FREE, 1, _END, 0)], b""
    for number, (name, data) in enumerate(sorted(streams.items(), key=lambda each: len(each[0])), 1):
        count = max(len(data) // _SECTOR + 1, 8)
        entries.append(
            (name, 2, number + 1 if number < len(streams) else _FREE, _FREE, len(chain), count * _SECTOR)
        )
        chain += [*range(len(chain) + 1, len(chain) + count), _END]
        body += data.ljust(count * _SECTOR, b"\0")
    directory = b"".join(
        pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, *rest)
        for name, kind, *rest in entries
    )
    head = bytes.fromhex("d0cf11e0a1b11ae1") + pack(
        "<16x5H10x2I4x6I", 62, 3, 0xFFFE, 9, 6, 1, 1, 4096, _END, 0, _END, 0, 0
    )
    table = pack(f"<{len(chain)}I", *chain)
    return (
        head.ljust(_SECTOR, b"\xff") + table.ljust(_SECTOR, b"\xff") + directory.ljust(_SECTOR, b"\0") + body
    )


def sprm(code, operand=b"\1"):
    return pack("<H", code) + operand


def doc(*runs, note="", flags=0, version=0xC1):
    """A run is its text, and then its character settings and the settings of the paragraph that it ends."""
    runs = [(*([run] if isinstance(run, str) else run), b"", b"")[:3] for run in (*runs, note)]
    texts = [text.encode("utf-16-le") for text, _, _ in runs]
    offsets = list(accumulate(map(len, texts), initial=2048))

    def page(entries, width):
        head, stored = pack(f"<{len(offsets)}I", *offsets), b""
        start = (len(head) + width * len(entries) + 1) // 2
        for entry in entries:
            head += bytes([start + len(stored) // 2]).ljust(width, b"\0")
            stored += entry + bytes(len(entry) % 2)
        return (head.ljust(2 * start, b"\0") + stored).ljust(511, b"\0") + bytes([len(entries)])

    characters = page([bytes([len(own)]) + own for _, own, _ in runs], 1)
    paragraphs = page([bytes([0, (len(own) + 3) // 2, 0, 0]) + own for _, _, own in runs], 13)
    length = (offsets[-1] - 2048) // 2
    parts = {12: pack("<3I", 2048, offsets[-1], 2), 13: pack("<3I", 2048, offsets[-1], 3)}
    parts[15] = pack("<I", 2) + b"".join(
        b"\x37" + bytes(39) + name.encode("utf-16-le").ljust(16, b"\0") for name in ("Arial", "Symbol")
    )
    parts[33] = pack("<B3IHIH", 2, 16, 0, length, 0, 2048, 0)
    if note:
        mark = b"".join(texts).index(b"\2\0") // 2
        parts |= {2: pack("<2IH", mark, length, 1), 3: pack("<2I", 0, len(note))}
    directory, tables = bytearray(8 * 93), b""
    for index, part in parts.items():
        directory[8 * index : 8 * index + 8] = pack("<2I", len(tables), len(part))
        tables += part
    head = pack("<2H6xH64x2I68xH", 0xA5EC, version, flags, length - len(note), len(note), 93) + directory
    main = head.ljust(1024, b"\0") + characters + paragraphs + b"".join(texts)
    return compound({"WordDocument": main, "0Table": tables})


def record(kind, *parts, instance=0):
    body = b"".join(parts)
    return pack("<HHI", instance << 4, kind, len(body)) + body


def text_box(text, top, kind=4, formats=b"", data=b""):
    inner = record(3999, pack("<I", kind)), record(4000, text.encode("utf-16-le")), record(4001, formats)
    place = record(0xF010, pack("<4h", top, 0, 900, top + 50))
    return record(0xF004, place, record(0xF011, data), record(0xF00D, *inner))


def ppt(*versions):
    """A file of one slide, with its shapes as each fast save left them."""
    data = record(
        1000, record(1001, pack("<2I", 1000, 1000)), record(4080, record(1011, pack("<4I", 2, 0, 0, 256)))
    )
    edit = 0
    for shapes in versions:
        slide = len(data)
        data += record(1006, record(1036, record(0xF002, record(0xF003, *shapes))))
        directory = len(data)
        data += record(6002, pack("<3I", 2 << 20 | 1, 0, slide))
        data, edit = data + record(4085, pack("<8x3I8x", edit, directory, 1)), len(data)
    user = record(4086, pack("<3I", 20, 0xE391C05F, edit))
    return compound({"PowerPoint Document": data, "Current User": user})
