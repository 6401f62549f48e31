"""Finding labelled rows in the archive again, though either file was sorted or saved anew."""

import numpy as np

from pcl_detect.errors import PclError
from pcl_detect.prevalence.archive import Archive
from pcl_detect.prevalence.design import Places
from pcl_detect.prevalence.estimate import Labelled
from pcl_detect.prevalence.keys import Sample
from pcl_detect.prevalence.labels import Answer, where


def match(answers: list[Answer], archive: Archive) -> Labelled:
    order = np.argsort(archive.rows["text"], kind="stable")
    texts = archive.rows["text"][order]
    wanted = np.array([answer.key.text for answer in answers], texts.dtype)
    starts, ends = texts.searchsorted(wanted), texts.searchsorted(wanted, side="right")
    copies = {a: order[start:end] for a, start, end in zip(answers, starts, ends, strict=True)}
    if strangers := [answer for answer in answers if not len(copies[answer])]:
        raise PclError(
            f"{where(strangers)}: labels from another archive. {archive.name} does not have the "
            "text. Give the file, and the --text-column, that pcl sample had."
        )
    # Rows added since the draw had no chance of being drawn, so the size must agree too.
    if strangers := [a for a in answers if a.key.sample.archive_rows != len(archive)]:
        raise PclError(
            f"{where(strangers)}: labels from another archive, of "
            f"{strangers[0].key.sample.archive_rows:,} scored rows. {archive.name} has "
            f"{len(archive):,}. Give the file that pcl sample had, and use --by to see a part."
        )

    found, repeats = [], set()
    taken: set[tuple[Sample, int]] = set()
    for answer in sorted(answers, key=lambda answer: (str(answer.key), answer.label)):
        sample = answer.key.sample
        fitting = map(int, _same_row(answer, archive, copies[answer]))
        if (row := next((row for row in fitting if (sample, row) not in taken), None)) is None:
            repeats.add(answer.key)
            continue
        taken.add((sample, row))
        # Only the chances' ratios matter. Where there are several samples, each counts by its size.
        found.append((row, answer.label, answer.key.chance / sample.size))
    if repeats:
        twins = [answer for answer in answers if answer.key in repeats]
        raise PclError(f"{where(twins)}: a drawn row is labelled twice. Keep one label for each.")
    places, labels, chances = zip(*found, strict=True)
    return Labelled(np.array(places), np.array(labels, float), np.array(chances))


def _same_row(answer: Answer, archive: Archive, copies: Places) -> Places:
    """Which copies of a text can be the drawn one. Outlets often print the same paragraph."""
    rows = archive.rows
    exact: Places = copies[rows["cells"][copies] == answer.key.cells]
    if len(exact):
        return exact
    # The archive has been saved again, with some of its cells rewritten.
    if len(groups := np.unique(rows["group"][copies])) > 1:
        own = [g for g in groups if tuple(map(str.casefold, archive.groups[g])) == answer.group]
        if not own:
            raise PclError(
                f"{where([answer])}: its text is in several groups of {archive.name}, and its "
                f"{', '.join(archive.by)} fits none. Spell that as the archive does."
            )
        copies = copies[rows["group"][copies] == own[0]]
    return copies[np.argsort(rows["article"][copies] != answer.article, kind="stable")]
