"""Opening a document that is a zip file of parts."""

import io
import zipfile

from pcl_detect.core.errors import PclError
from pcl_detect.documents.content import Content
from pcl_detect.documents.limits import LARGEST_UNPACKED

# Both an encrypted Office file and an old one are such a container, and not a zip file.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def open_zip(content: Content, suffix: str) -> zipfile.ZipFile:
    """`suffix` is that of the format which the file should be in."""
    if content.data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content.data:
            raise content.encrypted()
        raise PclError(
            f"{content.name} is in an old format, such as .doc or .ppt. Save it again as {suffix}."
        )
    package = zipfile.ZipFile(io.BytesIO(content.data))
    # zipfile unpacks no more than a part declares.
    if sum(part.file_size for part in package.infolist()) > LARGEST_UNPACKED:
        raise PclError(f"{content.name} is past the limit of {LARGEST_UNPACKED:,} bytes unpacked.")
    return package
