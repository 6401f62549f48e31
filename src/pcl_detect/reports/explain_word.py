"""`pcl explain` into a Word file: a copy of the draft, with a comment on each phrase."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pcl_detect.core.errors import PclError, printable
from pcl_detect.core.output import STANDARD_STREAM
from pcl_detect.detector.advice import ORIGIN
from pcl_detect.documents import document_format
from pcl_detect.documents.drafts import Drafts
from pcl_detect.documents.word.comments import Comment, write_with_comments
from pcl_detect.predicting.texts import TextInput
from pcl_detect.reports.acceptance import Acceptance
from pcl_detect.reports.findings import example
from pcl_detect.reports.reviewing import Reviewed, Reviewer
from pcl_detect.reports.terminal import tell


def one_word_file(given: TextInput | Drafts, output: Path) -> Drafts:
    if not isinstance(given, Drafts) or not _is_one_word_file(given):
        raise PclError(
            f"{output} would be a copy with comments, which needs one Word file to be named. For "
            "anything else, write an .html page."
        )
    return given


def write_commented(given: Drafts, reviewer: Reviewer, acceptance: Acceptance, copy: Path) -> None:
    if not (documents := list(given.read())):
        raise PclError(next(iter(given.coverage.errors), f"{given.paths[0]} is excluded."))
    data = given.files[0].read_bytes()
    comments = list(_comments(reviewer.documents(documents), acceptance))
    # The copy is what gets sent on, so it says itself what could not be read.
    note = "\n".join(f"Not checked: {unread}." for _, unread in given.coverage.unread_prose)
    author = f"pcl ({printable(reviewer.detector.name)})"
    write_with_comments(copy, documents[0].name, data, comments, author, note)
    tell(f"Phrases commented on: {len(comments):,}. Detector: {reviewer.detector.name}.")


def _is_one_word_file(drafts: Drafts) -> bool:
    path, *others = drafts.paths
    is_named = not (others or path == STANDARD_STREAM or path.is_dir())
    return is_named and (drafts.format or document_format(path)) == "docx"


def _comments(reviewed: Iterable[Reviewed], acceptance: Acceptance) -> Iterator[Comment]:
    for each in reviewed:
        if not each.review or not each.review.flagged or acceptance.accepts(each.paragraph.text):
            continue
        for mark in sorted(each.review.marks, key=lambda mark: mark.start):
            lines = [
                f"{mark.advice.title}. {mark.advice.text}",
                example(mark.advice),
                f"The detector's score is {mark.score:.2f} out of 1. That is a prompt to look "
                f"again, not a verdict. {ORIGIN}",
            ]
            yield Comment(each.paragraph, mark.start, mark.end, "\n".join(lines))
