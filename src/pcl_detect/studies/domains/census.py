"""What the copies at hand hold, so that results can say which they came from."""

import pandas as pd

from pcl_detect.corpora.talkdown import is_partial
from pcl_detect.labels import PCL


def census(reddit: pd.DataFrame, comments: pd.DataFrame) -> pd.DataFrame:
    files = [
        reddit.assign(corpus="talkdown", copy="partial" if is_partial(reddit) else "whole"),
        comments.assign(corpus="ucc", copy="whole", file="val"),
    ]
    labels = pd.concat(files).groupby(["corpus", "copy", "file"], sort=False)[PCL]
    return labels.agg(rows="size", positives="sum").reset_index()
