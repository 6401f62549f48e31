"""Giving training rows the probabilities that a teacher gave to the very same texts."""

import hashlib

import pandas as pd
from scipy.special import expit

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS, target_column
from pcl_detect.training.fitting.entry_settings import out_of_fold_file

TEXT_DIGEST = "text_digest"


def text_digests(rows: pd.DataFrame) -> list[str]:
    return [hashlib.sha256(text.encode()).hexdigest()[:10] for text in rows["text"]]


def taught(train: pd.DataFrame, teacher: str, corpus: str) -> pd.DataFrame:
    """The rows with the teacher's probabilities, where it has any for them."""
    path = out_of_fold_file(teacher)
    advice = (
        f"Run `dvc exp run -S 'models=[{teacher}]' -S ++validation.folds=3`, and copy "
        f"data/out_of_fold/{teacher}.csv there. Or set teacher to null."
    )
    if not path.is_file():
        raise PclError(f"teacher: there are no logits of {teacher} in {path}. {advice}")
    logits = pd.read_csv(path, dtype={"id": str, TEXT_DIGEST: str}).set_index("id")
    if logits["corpus"].ne(corpus).any():
        raise PclError(f"teacher: the logits in {path} are not of the corpus {corpus}. {advice}")
    logits = logits.reindex(train["id"])
    if logits["corpus"].isna().all():
        raise PclError(f"teacher: {path} has none of the training rows. {advice}")
    if TEXT_DIGEST in logits:
        theirs = logits[TEXT_DIGEST]
        if moved := int((theirs.notna() & (theirs.to_numpy() != text_digests(train))).sum()):
            raise PclError(
                f"teacher: the logits in {path} are of other texts than {moved:,} of the rows "
                f"that now have their ids. {advice}"
            )
    elif corpus == "table":
        # A table's ids are row numbers, which any edit can move.
        raise PclError(f"teacher: {path} does not say which texts its logits are of. {advice}")
    given = (label for label in LABELS if label in logits)
    return train.assign(**{target_column(each): expit(logits[each].to_numpy()) for each in given})
