"""Comments in the places where Word is strict about what may stand."""

import io
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml.ns import qn
from support.reading import SENTENCE, parsed
from support.word_xml import (
    LINKS,
    OOXML,
    comments,
    paragraph,
    parts_of,
    relationships,
    run,
    word_file,
)

from pcl_detect.documents import Comment, write_with_comments


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def commented(body, phrase="unlucky folk", note="", **options):
    """The body of a copy with a comment on the phrase."""
    data = body if isinstance(body, bytes) else word_file(body, **options)
    wanted = [
        Comment(each, start := each.text.index(phrase), start + len(phrase), "Advice\nScore")
        for each in parsed("a.docx", data).paragraphs
        if phrase in each.text
    ]
    write_with_comments(Path("copy.docx"), "a.docx", data, wanted, "pcl", note)
    return docx.Document("copy.docx").element.body


def outline(body, *tags):
    """The marks of the comments, among the elements with these tags."""
    marks = ("commentRangeStart", "commentRangeEnd", "commentReference")
    return [each.tag.split("}")[1] for each in body.iter(*(qn(f"w:{t}") for t in marks + tags))]


def control(inside):
    return f"<w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent>{inside}</w:sdtContent></w:sdt>"


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>DATE</w:instrText></w:r>{code}{separate}{result}{end}"


@pytest.mark.parametrize(
    ("body", "covered"),
    [
        (paragraph(run("Dear Ann. ") + control(run(SENTENCE)) + run(" Yours")), SENTENCE),
        (paragraph(run("These unlucky ") + control(run("folk wait"))), "unlucky folk wait"),
        (
            paragraph(run("Dear Ann"))
            + control(paragraph(run(SENTENCE)))
            + paragraph(run("Yours")),
            "Yours",
        ),
    ],
    ids=["inside", "into", "whole paragraph"],
)
def test_a_plain_text_control_keeps_its_one_run(body, covered):
    (inside,) = commented(body).xpath(".//w:sdtContent")
    assert outline(inside, "r") == ["r"]
    ((comment, on),) = comments("copy.docx")
    assert (on, '"unlucky folk"' in comment.text) == (covered, True)


@pytest.mark.parametrize("in_code", ["", run(SENTENCE)])
def test_no_comment_lies_in_a_field_that_opens_a_letter(in_code):
    body = paragraph(field(in_code, run("1 May"))) + paragraph(run("Dear Ann"))
    found = outline(commented(body, note="Not checked"), "fldChar")
    assert found[:4] == ["fldChar"] * 3 + ["commentRangeStart"]
    assert [on for _, on in comments("copy.docx")] == ["Dear Ann"] * (1 + bool(in_code))


def test_the_pieces_of_a_run_with_tracked_formatting_have_different_ids():
    changes = (
        f'<w:b/><w:rPrChange w:id="{n}" w:author="Ann"><w:rPr/></w:rPrChange>' for n in (1, 2)
    )
    body = commented(paragraph("".join(run(f"{SENTENCE} ", change) for change in changes)))
    assert sorted(body.xpath(".//w:rPrChange/@w:id")) == ["1", "2", "3", "4"]


def test_the_properties_of_a_strict_file_get_their_usual_namespaces():
    strict = "http://purl.oclc.org/ooxml/officeDocument"
    links = [("officeDocument", "word/document.xml")]
    files = parts_of(io.BytesIO(word_file(paragraph(run(SENTENCE)), strict=True)))
    for kind, name in [("extended", "app.xml"), ("custom", "custom.xml")]:
        links.append((f"{kind}Properties", name))
        files[name] = f'<Properties xmlns="{strict}/{kind}Properties"/>'
    files["_rels/.rels"] = relationships(links).replace(LINKS, f"{strict}/relationships")
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        for name, xml in files.items():
            package.writestr(name, xml)
    commented(data.getvalue())
    copy = {name: xml.decode() for name, xml in parts_of("copy.docx").items()}
    for kind, name in [("extended", "app.xml"), ("custom", "custom.xml")]:
        assert f'"{OOXML}/officeDocument/2006/{kind}-properties"' in copy[name]
        assert f'"{LINKS}/{kind}-properties"' in copy["_rels/.rels"]


def test_commenting_on_our_own_copy_doubles_no_comment():
    body = paragraph(run(SENTENCE)) * 2 + paragraph(control(run(SENTENCE)))
    commented(body, note="Not checked", parts={"header": paragraph(run(SENTENCE))})
    once = [(comment.text, on) for comment, on in comments("copy.docx")]
    commented(Path("copy.docx").read_bytes(), note="Not checked")
    assert (len(once), [(comment.text, on) for comment, on in comments("copy.docx")]) == (5, once)
    commented(Path("copy.docx").read_bytes(), phrase="Our kindness")
    assert len(comments("copy.docx")) == 9
