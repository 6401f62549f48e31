import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reading import SAVED, SENTENCE, left_out, parsed, scored, texts, unread_prose
from support.word_xml import paragraph, run, word_file

from pcl_detect import PclError
from pcl_detect.documents import WordFile, read_document


def styled(text, style):
    return paragraph(run(text), f'<w:pStyle w:val="{style[:5]}"/>')


def drawing(inside, size=9000):
    extent = f'<wp:extent cx="{size}" cy="{size}"/>'
    return paragraph(f"<w:r><w:drawing><wp:inline>{extent}{inside}</wp:inline></w:drawing></w:r>")


OPENING, PLEA = paragraph(run("Opening")), paragraph(run(SENTENCE))
DELETED_MARK, DROP_CAP = "<w:rPr><w:del/></w:rPr>", '<w:framePr w:dropCap="drop"/>'
TEXT_BOX = (
    "<w:p><w:r><mc:AlternateContent><mc:Choice><w:drawing><w:txbxContent>@</w:txbxContent>"
    "</w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>@</w:txbxContent></w:pict>"
    "</mc:Fallback></mc:AlternateContent></w:r></w:p>"
)
AROUND_RUNS = [
    "@",
    *(f"<w:{tag}>@</w:{tag}>" for tag in ("ins", "moveTo", "hyperlink", "fldSimple")),
]
AROUND_PARAGRAPHS = [
    "<w:tbl><w:tr><w:tc>@</w:tc></w:tr></w:tbl>",
    "<w:sdt><w:sdtContent>@</w:sdtContent></w:sdt>",
    TEXT_BOX,
]
BETWEEN_RUNS = [
    "",
    "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>",
    run("unseen", "<w:vanish/>"),
    "<w:r><w:instrText>PAGE</w:instrText><w:softHyphen/></w:r>",
]


@st.composite
def divided_sentence(draw):
    """Over several runs, and perhaps over paragraphs that read as one."""
    cuts = sorted(draw(st.sets(st.integers(1, len(SENTENCE) - 1), max_size=3)))
    xml = runs = ""
    for start, end in zip([0, *cuts], [*cuts, len(SENTENCE)], strict=True):
        if runs and (join := draw(st.sampled_from(["", DELETED_MARK, DROP_CAP]))):
            xml, runs = xml + paragraph(runs, join), ""
        runs += draw(st.sampled_from(AROUND_RUNS)).replace("@", run(SENTENCE[start:end], "<w:b/>"))
        runs += draw(st.sampled_from(BETWEEN_RUNS))
    xml += paragraph(runs)
    for around in draw(st.lists(st.sampled_from(AROUND_PARAGRAPHS), max_size=2)):
        xml = around.replace("@", xml)
    return xml


@given(divided_sentence(), st.sampled_from(["", "footnotes", "endnotes", "header"]), st.booleans())
def test_a_sentence_is_scored_once_wherever_it_is_seen(xml, part, strict):
    body, parts = (OPENING, {part: f"<w:note>{xml}</w:note>"}) if part else (OPENING + xml, {})
    assert scored(parsed("a.docx", word_file(body, parts, strict=strict))) == ["Opening", SENTENCE]


@given(divided_sentence(), st.lists(st.integers(0, 9), min_size=1, max_size=3))
def test_a_phrase_leads_back_to_runs_that_hold_just_it(xml, firsts):
    data = word_file(OPENING + xml)
    plea, file = parsed("a.docx", data).paragraphs[1], WordFile("a.docx", data)
    for first in firsts:
        phrase = " ".join(SENTENCE.split()[first : first + 3])
        start = SENTENCE.index(phrase)
        runs, exact = file.anchor(plea, start, start + len(phrase))
        assert exact == ("txbxContent" not in xml)
        if exact:
            assert "".join(each.text for each in runs) == phrase
            assert all(each.bold for each in runs)
        else:
            (holder,) = runs
            assert holder.element.xpath(".//w:txbxContent")
            assert not holder.element.xpath("ancestor::w:txbxContent")
        file.document.add_comment(runs, "Advice")
    file.document.save(saved := io.BytesIO())
    assert texts(parsed("a.docx", saved.getvalue())) == ["Opening", SENTENCE]


def test_a_phrase_in_a_note_leads_back_to_the_number_of_the_note():
    data = (SAVED / "revised.docx").read_bytes()
    runs, exact = WordFile("a.docx", data).anchor(parsed("a.docx", data).paragraphs[-1], 4, 11)
    assert not exact
    assert [len(each.element.xpath("w:footnoteReference")) for each in runs] == [1]


def test_word_reads_as_if_changes_were_accepted_with_tables_boxes_and_notes():
    document = read_document(SAVED / "revised.docx")
    assert [(str(each.place), each.text) for each in document.paragraphs] == [
        ("paragraph 1", "The residents met on Monday."),
        ("paragraph 3", "Beds in use"),
        ("paragraph 4", "38"),
        ("paragraph 5", "Beside the box."),
        ("paragraph 6", "In the box."),
        ("footnote 1", "The minutes are public."),
    ]
    assert left_out(document) == [
        "paragraph 1: a comment",
        "paragraph 1: a tracked deletion",
        "paragraph 2: a block of code",
    ]


DRAWN = f"<a:p><a:r><a:t>{SENTENCE}</a:t></a:r></a:p>"


@pytest.mark.parametrize(
    ("xml", "parts"),
    [
        (drawing(f'<wp:docPr descr="{SENTENCE}"/><a:blip/>'), {}),
        (drawing('<dgm:relIds r:dm="diagramData"/>'), {"diagramData": DRAWN}),
        (drawing('<c:chart r:id="chart"/>'), {"chart": DRAWN}),
        (paragraph(f'<w:r><w:pict><v:textpath string="{SENTENCE}"/></w:pict></w:r>'), {}),
    ],
    ids=["alt text", "SmartArt", "chart", "WordArt"],
)
def test_the_words_of_a_picture_are_read(xml, parts):
    _, plea = parsed("a.docx", word_file(OPENING + xml, parts)).paragraphs
    assert (str(plea.place), plea.text) == ("picture 1", SENTENCE)


@pytest.mark.parametrize(
    ("xml", "unread"),
    [
        ('<w:altChunk r:id="aFChunk"/>', "paragraph 1: inserted text"),
        (
            "<w:sdt><w:sdtContent><w:p/><w:altChunk/></w:sdtContent></w:sdt>",
            "paragraph 1: inserted",
        ),
        (
            paragraph("<w:r><w:object><o:OLEObject/></w:object></w:r>"),
            "picture 1: an embedded file",
        ),
        (drawing("<a:blip/>", size=7_000_000), "picture 1: a picture that may be scanned text"),
    ],
    ids=["chunk", "chunk in a control", "object", "scan"],
)
def test_prose_that_cannot_be_read_is_named(xml, unread):
    document = parsed("a.docx", word_file(OPENING + xml))
    assert [each[: len(unread)] for each in unread_prose(document)] == [unread]
    assert len(document.warnings) == 1


def test_styles_say_what_is_a_heading_a_quote_code_or_hidden():
    names = ["heading 2", "Banner", "Quote", "Code of Conduct", "Source Code", "Notes"]
    shown = paragraph(
        run("Shown ", '<w:vanish w:val="0"/>') + run("x()", '<w:rStyle w:val="Sourc"/>')
    )
    document = parsed("a.docx", word_file("".join(styled(name, name) for name in names) + shown))
    assert texts(document) == [*names[:4], "Shown x()"]
    assert scored(document)[-1] == "Shown"
    assert [each.kind for each in document.paragraphs[:4]] == [
        "heading",
        "heading",
        "quote",
        "other",
    ]
    assert left_out(document) == [
        "paragraph 5: a block of code",
        "paragraph 6: hidden text",
        "paragraph 7: code",
    ]


def test_a_name_or_number_in_the_margin_is_left_out_but_a_slogan_is_read():
    parts = {
        "header": paragraph(run("Hope for the hopeless")),
        "footer": paragraph(run("Page 2 of 3")),
    }
    document = parsed("a.docx", word_file(OPENING, parts))
    assert texts(document) == ["Opening", "Hope for the hopeless"]
    assert left_out(document) == ["footer 1: a running head or page number"]


@pytest.mark.parametrize("link", [("image", "../NULL"), ("hyperlink", "#_top")])
def test_a_link_that_leads_to_no_part_is_no_damage(link):
    assert texts(parsed("a.docx", word_file(PLEA, loose_link=link))) == [SENTENCE]


def test_a_link_finds_its_part_in_any_letter_case():
    notes = {"notes": f"<w:note>{PLEA}</w:note>"}
    data = word_file(OPENING, notes, loose_link=("footnotes", "%4Eotes.XML"))
    assert texts(parsed("a.docx", data)) == ["Opening", SENTENCE]


def test_a_file_of_pictures_alone_is_refused():
    with pytest.raises(PclError, match="probably scanned"):
        parsed("a.docx", word_file(drawing('<wp:docPr descr="A page"/><a:blip/>')))
