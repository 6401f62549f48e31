"""Word files that python-docx refuses, although Word opens them."""

import io
import posixpath
import re
import zipfile

from docx.opc.oxml import parse_xml, serialize_part_xml

_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")


def mended(package: zipfile.ZipFile) -> io.BytesIO:
    """A copy in the usual dialect, in which a link to a missing part leads outside the file."""
    names, copy = set(package.namelist()), io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(package.namelist()):
            part = package.read(name)
            if name.endswith((".xml", ".rels")):
                # "Strict Open XML" has the same elements under other namespaces.
                part = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part)
            if name.endswith(".rels"):
                part = _with_loose_links_external(name, part, names)
            target.writestr(name, part)
    return copy


def _with_loose_links_external(name: str, part: bytes, names: set[str]) -> bytes:
    links, folder = parse_xml(part), posixpath.dirname(posixpath.dirname(name))
    for link in links.iterfind("*[@Target]"):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target")))
        if target.lstrip("/") not in names:
            link.set("TargetMode", "External")
        # The only two names that the strict dialect spells otherwise.
        link.set("Type", re.sub("(extended|custom)Properties$", r"\1-properties", link.get("Type")))
    return serialize_part_xml(links)
