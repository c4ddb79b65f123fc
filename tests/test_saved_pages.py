import plistlib
from email.message import EmailMessage

import pytest

from aget.errors import AgetError
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.spiders import batch, content, in_reactor

URL = "https://example.com/d/page"
PAGE = (
    '<link rel=stylesheet href="{sheet}"><h1>Café</h1><p class=outer>Hidden by the page.</p>'
    '<p class=inner>See <a href="menu">the menu</a>.</p><iframe src="{frame}"></iframe>'
)
FRAME = (
    "<style>.inner{display:none}</style><p class=inner>Hidden by the frame.</p>"
    '<p class=outer>We have <a href="soup">soup</a>.</p>'
)
HIDING = ".outer{display:none}"
WHOLE = "# Café\n\nSee [the menu](https://example.com/d/menu).\n\nWe have [soup](https://example.com/f/soup)."
FILES = [
    (URL, "html", PAGE.format(sheet="/s.css", frame="/f/frame")),
    ("https://example.com/s.css", "css", '@import "i.css";'),
    ("https://example.com/i.css", "css", HIDING),
    ("https://example.com/f/frame", "html", FRAME),
]


def read(data, **options):
    source = Source("file:///a", "file:///a", input_types.recognise(None, data), data)
    return extract(source, ContentOptions(**options))


def mhtml(files):
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    for url, subtype, text in files:
        message.add_related(text, subtype=subtype, disposition="inline", headers=[f"Content-Location: {url}"])
    return bytes(message)


def web_archive(files):
    page, *sheets, frame = (
        {
            "WebResourceURL": url,
            "WebResourceMIMEType": f"text/{subtype}",
            "WebResourceTextEncodingName": "windows-1252",
            "WebResourceData": text.encode("cp1252"),
        }
        for url, subtype, text in files
    )
    frames = [{"WebMainResource": frame}]
    archive = {"WebMainResource": page, "WebSubresources": sheets, "WebSubframeArchives": frames}
    return plistlib.dumps(archive, fmt=plistlib.FMT_BINARY)


@pytest.mark.parametrize("save", [mhtml, web_archive])
def test_an_archive_is_read_with_its_sheets_frames_and_address(save):
    document = read(save(FILES))
    assert (document.content, document.warnings) == (WHOLE, [])
    assert read(save(FILES), selector="h1").content == "# Café"


def test_a_damaged_archive_says_so():
    assert "cut off" in read(mhtml(FILES)[:-100]).warnings[-1]
    with pytest.raises(AgetError, match="damaged"):
        read(web_archive(FILES)[:-100])


def test_a_page_that_frames_itself_ends():
    page = (URL, "html", f"<p>Again.</p>{f'<iframe src={URL}></iframe>' * 9}")
    assert "Only 50 frames" in read(mhtml([page])).warnings[0]


def test_a_mail_gives_its_headers_its_richest_text_and_the_names_of_attachments():
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "zoe@example.com", "ann@example.com", "Größe"
    mail.set_content("One\ntwo")
    head = "# Größe\n\nFrom: zoe@example.com  \nTo: ann@example.com"
    assert read(bytes(mail)).content == f"{head}\n\nOne  \ntwo"
    mail.add_alternative("<style>p{display:none}</style><p>Hidden</p><b>Rich</b>", subtype="html")
    mail.add_attachment("Attached text", filename="reçu.txt")
    assert read(bytes(mail)).content == f"{head}  \nAttachments, not read: reçu.txt\n\n**Rich**"


@in_reactor
async def test_a_page_with_a_folder_reads_that_folder_and_nothing_else(site, tmp_path):
    def save(path, url, text):
        (tmp_path / path).write_text(f"<!-- saved from url=({len(url):04}){url} -->\n{text}", "utf-8")

    (folder := tmp_path / "My page_files").mkdir()
    (folder / "css2").write_text(HIDING)
    save("My page_files/frame.html", "https://example.com/f/frame", FRAME)
    (private := tmp_path / "private.html").write_text("<p>Private.</p>")
    (folder / "link.html").symlink_to(private)
    outside = [
        "private.html",
        "My page_files/../private.html",
        "My page_files/link.html",
        private.as_uri(),
        site(),
    ]
    page = PAGE.format(sheet="./My page_files/css2", frame="./My page_files/frame.html")
    page += "".join(f'<iframe src="{each}"></iframe><link rel=stylesheet href="{each}">' for each in outside)
    save("My page.html", URL, page)
    [item] = await batch((tmp_path / "My page.html").as_uri())
    assert content(item).strip() == WHOLE
    assert len(item["warnings"]) == 2
    assert site.seen == []
