"""The names of text encodings."""

import codecs


def is_utf8(encoding: str) -> bool:
    """However it is spelled. Readers then decode with utf-8-sig, as Windows adds that signature."""
    try:
        return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    except LookupError:
        return False
