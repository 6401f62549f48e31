"""Where the marks of a comment may stand in a Word file's body."""

from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

from pcl_detect.documents.word.text import PARAGRAPH, RUN, TEXT, seen

# Content controls of these kinds may hold only one run.
_SINGLE_RUN = [qn(f"w:{kind}") for kind in ("text", "date", "comboBox", "dropDownList", "picture")]
_FIELD_MARK = qn("w:fldChar")


class Fields:
    """Word reads a field's code as an instruction, and writes its result anew at each update."""

    def __init__(self, body: Any) -> None:
        # Elements that hold text.
        self.in_code: set[Any] = set()
        self.in_any: set[Any] = set()
        # For each open field, whether its code has ended.
        opened: list[bool] = []
        for element in seen(body, TEXT, _FIELD_MARK):
            kind = element.get(qn("w:fldCharType"))
            if kind == "begin":
                opened.append(False)
            elif kind:
                opened[-1:] = [True] * (kind == "separate" and bool(opened))
            elif opened:
                self.in_any.add(element)
                if not all(opened):
                    self.in_code.add(element)

    def free_runs(self, root: Any) -> Iterator[Any]:
        """The runs with text that are in no field, text box or single-run control."""
        for text in seen(root, TEXT):
            run = text.getparent()
            is_held = next(run.iterancestors(RUN, qn("w:fldSimple")), None) is not None
            in_field = text in self.in_any or run.find(_FIELD_MARK) is not None
            if run.tag == RUN and not (is_held or in_field) and control_of(run) is None:
                yield run


def control_of(run: Any) -> Any:
    """The content control, if any, that allows nothing beside this run."""
    for control in run.iterancestors(qn("w:sdt")):
        settings = control.find(qn("w:sdtPr"))
        if settings is not None and next(settings.iterchildren(*_SINGLE_RUN), None) is not None:
            return control
    return None


def holds_paragraphs(control: Any) -> bool:
    return next(control.iterancestors(PARAGRAPH), None) is None


def outside_controls(runs: list[Any]) -> list[Any]:
    """With an empty run before or after a control that they begin or end in."""
    runs = list(runs)
    if (control := control_of(runs[0])) is not None:
        control.addprevious(before := control.makeelement(RUN))
        runs.insert(0, before)
    if (control := control_of(runs[-1])) is not None:
        control.addnext(after := control.makeelement(RUN))
        runs.append(after)
    return runs
