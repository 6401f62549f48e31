"""Word files made from bare XML, and what a saved one holds."""

import io
import zipfile

import docx
from docx.oxml.ns import qn

OOXML = "http://schemas.openxmlformats.org"
LINKS = f"{OOXML}/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{LINKS}" '
    f'xmlns:a="{OOXML}/drawingml/2006/main" xmlns:dgm="{OOXML}/drawingml/2006/diagram" '
    f'xmlns:wp="{OOXML}/drawingml/2006/wordprocessingDrawing" '
    f'xmlns:c="{OOXML}/drawingml/2006/chart" xmlns:mc="{OOXML}/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
)
STYLES = "".join(
    f'<w:style w:styleId="{name[:5]}"><w:name w:val="{name}"/>{more}</w:style>'
    for name, more in {
        "Source Code": "",
        "Code of Conduct": "",
        "Quote": "",
        "heading 2": "",
        "Banner": '<w:basedOn w:val="headi"/>',
        "Notes": "<w:rPr><w:vanish/></w:rPr>",
    }.items()
)


def word_file(body, parts=(), loose_link=("image", "NULL"), strict=False):
    """`parts` has the XML inside each further part, by the kind of link that leads to it."""
    parts = {"styles": STYLES, **dict(parts)}
    links = [*((kind, f"{kind}.xml") for kind in parts), loose_link]
    types = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    files = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{types}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{types}.styles+xml"/></Types>',
        "_rels/.rels": relationships([("officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": relationships(links),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
        **{f"word/{k}.xml": f"<w:{k} {NAMESPACES}>{xml}</w:{k}>" for k, xml in parts.items()},
    }
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as package:
        for name, xml in files.items():
            for family in ("officeDocument", "wordprocessingml", "drawingml") * strict:
                xml = xml.replace(f"{OOXML}/{family}/2006", f"http://purl.oclc.org/ooxml/{family}")
            package.writestr(name, xml)
    return saved.getvalue()


def relationships(links):
    each = (
        f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in links
    )
    return (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(each)}</Relationships>'
    )


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def comments(path):
    """Each comment, with the text that it is on."""
    document, covered, started = docx.Document(path), {}, set()
    for element in document.element.iter():
        if element.tag == qn("w:commentRangeStart"):
            started.add(int(element.get(qn("w:id"))))
        elif element.tag == qn("w:commentRangeEnd"):
            started.remove(int(element.get(qn("w:id"))))
        elif element.tag == qn("w:t"):
            covered |= {number: covered.get(number, "") + element.text for number in started}
    return [(each, covered.get(each.comment_id, "")) for each in document.comments]


def parts_of(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}
