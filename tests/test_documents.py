import io
import shutil
import zipfile
from pathlib import Path

import docx
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_detect import PclError
from pcl_detect.documents import content, find_documents, parse_document, pdf, read, word
from pcl_detect.documents import read_document as read_file
from pcl_detect.documents.layout import Line, paragraphs_of

SAVED = Path(__file__).with_name("documents")
APPEAL = [
    "Winter appeal",
    "The shelter on Harbour Street has forty beds and a café. It opens at six each evening, and "
    "last year 312 people stayed there for at least one night.",
    "Winter is close, and these poor souls don\u2019t know where to turn. With your gift, we can "
    "be a voice for the voiceless.",
    "Ten pounds pays for a hot meal",
    "sometimes just a smile is enough to turn a life around, whatever else has gone wrong in it",
    "Write to desk@example.org or read our report at https://example.org/report for the accounts.",
    "Residents run the kitchen and sit on the board. They asked for longer opening hours, for "
    "lockers, and for an address that they can give to employers. The council has agreed to the "
    "first two, and will vote on the third in March. Until then, letters go to the library on Mill "
    "Lane, where staff keep them for a month before sending them back. Several residents have "
    "missed job offers that way.",
    "The next open meeting is on the first Monday of February, and anyone may speak at it.",
]
MARKDOWN = """\
---
title: These poor souls
tags: [appeal]
---
# Winter *appeal*

The shelter has **forty** beds,
and [a café](https://example.org/a "and a title") &amp; `code()` too\\!

```python
print("poor souls")
```

    indented code

- first item
- second item ![a picture](a.png)
  1. nested <b>item</b>

> Quoted words <https://example.org>

| Item | Item two |
|---|---|
| Bed | 10 |

<!-- poor souls -->
<p>Raw &lt;HTML&gt; prose</p>

[a]: https://example.org
"""
PAGE = """\
<!doctype html><head><title>Tab title</title><style>p { color: red }</style>
<script>if (a < b) write("<p>poor souls</p>")</script>
<header><h1>Site name</h1></header><nav><ul><li>Home<li>Give</ul></nav>
<div class="menu"><a href="/">About</a> &middot; <a href="/news">News</a></div>
<article><header><h1><a href="/this">The headline</a></h1></header>
<p>Fish &amp; chips at the caf&eacute; feed <a href="/x">forty</a> peo<b>ple</b>
daily.<p hidden>Hidden words<p>Seen<br>again<br>
<br>New paragraph <!-- a comment --><pre>code block</pre>
<ul><li>First item<li>Second item</ul></article>
<div role="contentinfo">Small print</div><footer>Copyright</footer>Last words"""


def parsed(name, text, **options):
    return parse_document(name, text.encode(), **options).paragraphs


def texts(paragraphs):
    return [paragraph.text for paragraph in paragraphs]


def scan(pages_of=None):
    document = pypdfium2.PdfDocument.new()
    if pages_of:
        document.import_pages(pypdfium2.PdfDocument(pages_of))
    page, picture = document.new_page(200, 200), pypdfium2.PdfImage.new(document)
    picture.set_bitmap(pypdfium2.PdfDocument(SAVED / "appeal.pdf")[0].render(scale=0.2))
    page.insert_obj(picture)
    page.gen_content()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("suffix", "unit", "numbers"),
    [
        ("docx", "paragraph", [1, 2, 3, 4, 5, 6, 7, 8]),
        ("pdf", "page", [1, 1, 1, 1, 1, 1, 1, 2]),
        ("html", "line", [20, 21, 25, 29, 31, 35, 39, 46]),
        ("txt", "line", [1, 2, 3, 4, 5, 6, 7, 8]),
    ],
)
def test_one_draft_reads_alike_in_each_format_that_libreoffice_saves(suffix, unit, numbers):
    document = read_file(SAVED / f"appeal.{suffix}")
    assert texts(document.paragraphs) == APPEAL
    assert [str(p.place) for p in document.paragraphs] == [f"{unit} {n}" for n in numbers]
    assert not document.warnings


def test_a_phrase_in_a_pdf_is_on_its_own_page_when_its_paragraph_began_earlier():
    paragraph = read_file(SAVED / "appeal.pdf").paragraphs[6]
    assert str(paragraph.place_at(paragraph.text.index("Several"))) == "page 2"


def test_word_reads_as_if_changes_were_accepted_with_tables_boxes_and_notes():
    assert [(str(p.place), p.text) for p in read_file(SAVED / "revised.docx").paragraphs] == [
        ("paragraph 1", "The residents met on Monday."),
        ("paragraph 3", "Beds in use"),
        ("paragraph 4", "38"),
        ("paragraph 5", "Beside the box."),
        ("paragraph 6", "In the box."),
        ("footnote 1", "The minutes are public."),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_gives_its_prose_alone(newline):
    paragraphs = parsed("a.MD", "\ufeff" + MARKDOWN.replace("\n", newline))
    assert [(p.place.number, p.place.column, p.text) for p in paragraphs] == [
        (5, 3, "Winter appeal"),
        (7, 1, "The shelter has forty beds, and a café & code() too!"),
        (16, 3, "first item"),
        (17, 3, "second item"),
        (18, 6, "nested item"),
        (20, 3, "Quoted words https://example.org"),
        (22, 3, "Item"),
        (22, 10, "Item two"),
        (24, 3, "Bed"),
        (24, 9, "10"),
        (27, 4, "Raw <HTML> prose"),
    ]


def test_prose_between_two_rules_is_not_front_matter():
    assert texts(parsed("a.md", "---\n\nKept words.\n\n---\n")) == ["Kept words."]
    assert texts(parsed("a.md", '+++\ntitle = "Left out"\n+++\nKept.')) == ["Kept."]


def test_a_web_page_gives_its_prose_without_navigation():
    assert texts(parsed("a.html", PAGE)) == [
        "The headline",
        "Fish & chips at the café feed forty people daily.",
        "Seen again",
        "New paragraph",
        "First item",
        "Second item",
        "Last words",
    ]


def test_wrapped_text_is_joined_but_for_its_list_items():
    paragraphs = parsed("a.txt", "One line\nand the next:\n - an item\n   runs on\n2. more\n \nEnd")
    assert texts(paragraphs) == ["One line and the next:", "an item runs on", "more", "End"]


@pytest.mark.parametrize(("name", "source"), [("a.md", MARKDOWN), ("a.html", PAGE)])
def test_each_word_has_its_line_and_column(name, source):
    for paragraph in parsed(name, source):
        offset = 0
        for text in paragraph.text.split():
            _, line, column = paragraph.place_at(offset)
            typed = source.split("\n")[line - 1][column - 1 :]
            assert typed.startswith((text[:3], "&"))
            offset += len(text) + 1


MARKUP = ["\n", "\n\n", " ", "*", "- ", "> ", "`", "|", "[", "](u)", "<p>", "</p>", "&amp;", "<!["]


@given(st.lists(st.sampled_from([*MARKUP, " Q "])), st.sampled_from(["a.md", "a.html", "a.txt"]))
def test_any_markup_is_read_and_its_words_are_found_again(parts, name):
    source = "".join(parts)
    for paragraph in parsed(name, source):
        for offset in (i for i, letter in enumerate(paragraph.text) if letter == "Q"):
            _, line, column = paragraph.place_at(offset)
            assert source.split("\n")[line - 1][column - 1] == "Q"


def test_pdf_lines_are_joined_across_columns_and_hyphens():
    lines = [
        Line("The council will house vulner-", 1, 0, 200, 700, 10),
        Line("able tenants, and its well-", 1, 0, 195, 688, 10),
        Line("meaning officers went to", 1, 0, 198, 676, 10),
        Line("Leeds to learn how.", 1, 220, 330, 700, 10),
        Line("They came back in May with a", 1, 220, 420, 688, 10),
        Line("plan.", 1, 220, 250, 676, 10),
    ]
    assert texts(paragraphs_of([lines])) == [
        "The council will house vulnerable tenants, and its well-meaning officers went to Leeds "
        "to learn how.",
        "They came back in May with a plan.",
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", (SAVED / "encrypted.pdf").read_bytes(), "is encrypted"),
        ("a.docx", (SAVED / "encrypted.docx").read_bytes(), "is encrypted"),
        ("a.docx", (SAVED / "old.doc").read_bytes(), "old .doc format"),
        ("a.doc", (SAVED / "old.doc").read_bytes(), "Save it as one of docx"),
        ("a.docx", (SAVED / "appeal.docx").read_bytes()[:4000], "is damaged"),
        ("a.pdf", (SAVED / "appeal.pdf").read_bytes()[:4000], "is damaged"),
        ("a.docx", b"", "is damaged"),
        ("a.pdf", b"", "is damaged"),
        ("a.txt", "café".encode("cp1252"), "--encoding"),
        ("a.md", "cafe".encode("utf-16-le"), "--encoding"),
        ("a.txt", b"word " * 200_001, "line 1: a paragraph is past the limit of 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_its_cause(name, data, cause):
    with pytest.raises(PclError, match=f"^{name}.*{cause}"):
        parse_document(name, data)


def test_a_scan_is_refused_and_a_scanned_page_is_named():
    with pytest.raises(PclError, match="probably scanned"):
        parse_document("a.pdf", scan())
    mixed = parse_document("a.pdf", scan(pages_of=SAVED / "appeal.pdf"))
    assert texts(mixed.paragraphs) == APPEAL
    assert mixed.warnings[0].endswith("were not read: 3.")

    pypdfium2.PdfDocument(SAVED / "appeal.pdf")[0].render().to_pil().save(
        png := io.BytesIO(), "png"
    )
    (pasted := docx.Document()).add_picture(png)
    pasted.save(saved := io.BytesIO())
    with pytest.raises(PclError, match="probably scanned"):
        parse_document("a.docx", saved.getvalue())


def test_another_encoding_is_read_once_named_and_an_empty_file_is_noted():
    assert texts(parse_document("a.txt", "café".encode("utf-16"), "utf-16").paragraphs) == ["café"]
    assert parse_document("a.md", b"").warnings == ["a.md has no text to score."]


@pytest.mark.parametrize(
    ("module", "limit", "value", "suffix", "message"),
    [
        (read, "LARGEST_DOCUMENT", 900, "txt", "900 bytes"),
        (content, "MOST_CHARACTERS", 500, "docx", "500 characters"),
        (content, "MOST_CHARACTERS", 500, "pdf", "500 characters"),
        (pdf, "MOST_PAGES", 1, "pdf", "1 pages"),
    ],
)
def test_limits_are_named(monkeypatch, module, limit, value, suffix, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(PclError, match=f"past the limit of {message}"):
        read_file(SAVED / f"appeal.{suffix}")


def test_a_small_word_file_that_unpacks_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(word, "LARGEST_UNPACKED", 10**6)
    path = shutil.copy(SAVED / "appeal.docx", tmp_path / "a.docx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/media/blank.bmp", bytes(10**6))
    with pytest.raises(PclError, match="1,000,000 bytes unpacked"):
        read_file(path)


def test_a_folder_gives_its_drafts_but_no_hidden_or_lock_files(tmp_path):
    names = ["b.md", "a/z.DOCX", "a/~$z.docx", ".git/c.txt", "._b.md", "logo.png", "c.odt"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_documents(tmp_path) == [tmp_path / n for n in ("a/z.DOCX", "b.md", "c.odt")]
    (tmp_path / "empty").mkdir()
    with pytest.raises(PclError, match="holds no document"):
        find_documents(tmp_path / "empty")
