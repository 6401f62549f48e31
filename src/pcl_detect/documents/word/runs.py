"""From a phrase of a Word file to the runs that hold it, as a comment needs them."""

from copy import deepcopy
from typing import Any, NamedTuple

from docx.oxml.ns import qn
from docx.text.run import Run

from pcl_detect.documents.content import Content
from pcl_detect.documents.paragraphs import Paragraph
from pcl_detect.documents.word.read import Located, located_texts, open_word
from pcl_detect.documents.word.text import RUN, TEXT, Leaf, seen


class Anchor(NamedTuple):
    # In the body's order, ready for `add_comment`. Empty only if the body has no run.
    runs: list[Run]
    # False where Word allows no comment. The run is then the one that holds the text box, the
    # picture or the note's number, or the body's first for a header or footer.
    exact: bool


class WordFile:
    """`anchor` divides runs of `document` at a phrase's ends, and changes nothing else."""

    def __init__(self, name: str, data: bytes) -> None:
        content = Content(name, data, "utf-8")
        self.document = open_word(content)
        self._located = {each.place[:2]: each for each in located_texts(self.document, content)}

    def anchor(self, paragraph: Paragraph, start: int, end: int) -> Anchor:
        """For `paragraph.text[start:end]`, of a paragraph that was read from the same bytes."""
        first, last = paragraph.place_at(start), paragraph.place_at(end - 1)
        located = self._located[first[:2]]
        in_box = next(located.element.iterancestors(RUN), None) is not None
        if first.unit == "paragraph" and not in_box:
            begin = _divide(located.leaves, first.column - 1)
            leaves = located.leaves[begin : _divide(located.leaves, last.column)]
            if runs := self._runs([leaf.element.getparent() for leaf in leaves]):
                return Anchor(runs, exact=True)
        return Anchor(self._runs(self._stand_in(located)), exact=False)

    def _stand_in(self, located: Located) -> list[Any]:
        body, element = self.document.element, located.element
        if note := list(element.iterancestors(qn("w:footnote"), qn("w:endnote"))):
            marks = seen(body, note[0].tag + "Reference")
            wanted = (mark for mark in marks if mark.get(qn("w:id")) == note[0].get(qn("w:id")))
            element = next(wanted, element)
        holders = list(element.iterancestors(RUN))
        if holders and element.getroottree().getroot() is body:
            return holders[-1:]
        return [run for run in [next(seen(body, RUN), None)] if run is not None]

    def _runs(self, elements: list[Any]) -> list[Run]:
        part = self.document.part
        return [Run(each, part) for each in dict.fromkeys(elements) if each.tag == RUN]


def _divide(leaves: list[Leaf], offset: int) -> int:
    """Makes a run start at the character `offset`, and gives the index of its first leaf."""
    index = 0
    while index < len(leaves) and offset >= len(leaves[index].text):
        offset -= len(leaves[index].text)
        index += 1
    if index == len(leaves) or leaves[index].element.getparent().tag != RUN:
        return index
    if offset:
        element, text, scored = leaves[index]
        element.addnext(rest := element.makeelement(TEXT))
        halves = [Leaf(element, text[:offset], scored), Leaf(rest, text[offset:], scored)]
        for half in halves:
            half.element.text = half.text
            half.element.set(qn("xml:space"), "preserve")
        leaves[index : index + 1] = halves
        index += 1
    _start_run_at(leaves[index].element)
    return index


def _start_run_at(element: Any) -> None:
    run, before = element.getparent(), element.getprevious()
    if before is None or before.tag == qn("w:rPr"):
        return
    rest = run.makeelement(RUN, run.attrib)
    rest.extend([*map(deepcopy, run.findall(qn("w:rPr"))), element, *element.itersiblings()])
    run.addnext(rest)
