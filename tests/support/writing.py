"""One list of paragraphs, saved in each format that is read.

A paragraph is a list of words. A word in backticks is code, where the format has a way to say so.
"""

import io
import re
import textwrap
from email.message import EmailMessage
from html import escape

import docx
import odfdo
import pptx


def _plain(words):
    return " ".join(words).replace("`", "")


def _saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def _wrapped(paragraphs):
    lines = (textwrap.fill(_plain(words), 40, break_long_words=False) for words in paragraphs)
    return "\r\n\r\n".join(each.replace("\n", "\r\n  ") for each in lines).encode("utf-8-sig")


def _markdown(paragraphs):
    return "\n\n".join(map(" ".join, paragraphs)).encode()


def _html(paragraphs):
    page = "".join(f"<p>{escape(' '.join(words))}</p>\n" for words in paragraphs)
    return re.sub("`(.*?)`", r"<code>\1</code>", page).encode()


def _email(paragraphs):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", _plain(paragraphs[0])
    message.set_content(_html(paragraphs[1:]).decode(), subtype="html")
    return message.as_bytes()


def _cues(paragraphs, comma=","):
    return "".join(
        f"{n}\n00:{n:02}:00{comma}000 --> 00:{n:02}:05{comma}000\n{_plain(words)}\n\n"
        for n, words in enumerate(paragraphs, 1)
    ).encode()


def _word(paragraphs):
    document = docx.Document()
    for words in paragraphs:
        document.add_paragraph(_plain(words))
    return _saved(document)


def _slides(paragraphs):
    slides = pptx.Presentation()
    box = slides.slides.add_slide(slides.slide_layouts[1]).placeholders[1]
    box.text = "\n".join(map(_plain, paragraphs))
    return _saved(slides)


def _open_document(paragraphs):
    document = odfdo.Document("text")
    for words in paragraphs:
        document.body.append(odfdo.Paragraph(_plain(words)))
    return _saved(document)


def _rich_text(paragraphs):
    text = "\n".join(map(_plain, paragraphs))
    spelled = re.sub("[^ -z\n]", lambda found: f"\\u{ord(found[0])}?", text)
    return ("{\\rtf1\\ansi " + spelled.replace("\n", "\\par\n") + "\\par}").encode()


def _pdf(paragraphs):
    stream = "".join(
        f"BT /F 4 Tf 20 {800 - 30 * n} Td <{_plain(words).encode('cp1252', 'ignore').hex()}> Tj ET "
        for n, words in enumerate(paragraphs)
    )
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F"
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


WRITERS = {
    "docx": _word,
    "eml": _email,
    "html": _html,
    "markdown": _markdown,
    "odt": _open_document,
    "pdf": _pdf,
    "pptx": _slides,
    "rst": _wrapped,
    "rtf": _rich_text,
    "srt": _cues,
    "txt": _wrapped,
    "vtt": lambda paragraphs: b"WEBVTT\n\n" + _cues(paragraphs, "."),
}
