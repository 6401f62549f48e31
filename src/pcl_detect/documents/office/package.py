"""Files that python-docx and python-pptx refuse, although Word and PowerPoint open them."""

import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from docx.opc.oxml import serialize_part_xml
from docx.oxml.parser import parse_xml

_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/([\w/]*)")
# The only names that the strict dialect spells otherwise, in links and in namespaces.
_RESPELLED = re.compile(rb"(extended|custom)Properties$")


def mended(package: zipfile.ZipFile) -> io.BytesIO:
    """A copy in the usual dialect, in which a link to a missing part leads outside the file."""
    names, copy = {_plain(name): name for name in package.namelist()}, io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(package.namelist()):
            part = package.read(name)
            if name.endswith((".xml", ".rels")):
                # "Strict Open XML" has the same elements under other namespaces.
                part = _STRICT.sub(_usual_name, part)
            if name.endswith(".rels"):
                part = _with_loose_links_external(name, part, names)
            target.writestr(name, part)
    return copy


def _usual_name(strict: re.Match[bytes]) -> bytes:
    name = _RESPELLED.sub(rb"\1-properties", strict[2])
    return b"http://schemas.openxmlformats.org/%b/2006/%b" % (strict[1], name)


def _with_loose_links_external(owner: str, part: bytes, names: dict[str, str]) -> bytes:
    links, folder = parse_xml(part), posixpath.dirname(posixpath.dirname(owner))
    for link in links.iterfind("*[@Target]"):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target")))
        if (name := names.get(_plain(target))) is None:
            link.set("TargetMode", "External")
        elif target != f"/{name}" and link.get("TargetMode") != "External":
            link.set("Target", f"/{name}")
    return serialize_part_xml(links)


def _plain(name: str) -> str:
    """Word finds a part whatever the letter case and the escapes in its name."""
    return unquote(name).lstrip("/").lower()
