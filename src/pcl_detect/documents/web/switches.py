"""The comments `pcl off` and `pcl on`, between which nothing is scored."""

import re

from pcl_detect.documents.content import Content
from pcl_detect.documents.web.markers import SourceText

_OFF = re.compile(r"[\s-]*pcl[\s:-]+off[\s-]*", re.IGNORECASE)
# Looked for in the file itself, as a parser may drop a comment or take it for code.
_ON = re.compile(r"(?:<!--|\{/\*)[\s>-]*+pcl[\s:-]+on[\s-]*+(?:>|\*/\})", re.IGNORECASE)


class Switches:
    def __init__(self, source: SourceText, content: Content) -> None:
        self._source, self._content = source, content
        # The offsets of the latest passage that is switched off.
        self._off = range(0)

    def is_off(self, offset: int) -> bool:
        return offset in self._off

    def obey(self, comment: str, offset: int) -> None:
        if self.is_off(offset) or not _OFF.fullmatch(comment):
            return
        place = self._source.place(offset)
        if on := _ON.search(self._source.text, offset):
            self._off = range(offset, on.end())
            self._content.leave_out(place, "text after `pcl off`")
        else:
            self._off = range(offset, len(self._source.text) + 1)
            self._content.cannot_read(place, "text after a `pcl off` that no `pcl on` closes")
