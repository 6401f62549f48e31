"""The corpora as the study reads them: a table per view, all with the same columns."""

import re
from typing import Any

import pandas as pd

from pcl_detect.features.truncation import truncated
from pcl_detect.labels import PCL
from pcl_detect.studies.domains.settings import Views

# `context` is the post where `text` is its reply. `balanced` tells TalkDown's two releases apart.
COLUMNS = ["id", "text", "context", "group", "split", "balanced", PCL]
_SPLITS = {"train": "train", "dev": "validation", "test": "dev"}


def build_views(
    news: pd.DataFrame, reddit: pd.DataFrame, ucc: pd.DataFrame, settings: Views, tokenizer: Any
) -> dict[str, pd.DataFrame]:
    reddit = reddit.assign(
        split=reddit["file"].str.split("_").str[1].map(_SPLITS),
        balanced=reddit["file"].str.startswith("balanced"),
    )
    balanced = reddit[reddit["balanced"]]
    posts, replies = balanced["post"].tolist(), balanced["reply"].tolist()
    (short_posts,) = truncated(tokenizer, [posts], settings.max_tokens)
    post_parts, reply_parts = truncated(tokenizer, [posts, replies], settings.max_tokens)
    views = {
        # The thesis does not give its models the keyword.
        "news": news.assign(context="", balanced=False),
        "ucc": ucc.assign(context="", balanced=False),
        "post": reddit.assign(context="", text=reddit["post"]),
        "post_reply": reddit.assign(context=reddit["post"], text=reddit["reply"]),
        "post_reply_masked": balanced.assign(
            context=masked(posts, settings.accusing_words),
            text=masked(replies, settings.accusing_words),
        ),
        "post_truncated": balanced.assign(context="", text=short_posts),
        "post_reply_truncated": balanced.assign(context=post_parts, text=reply_parts),
    }
    return {name: view[COLUMNS].reset_index(drop=True) for name, view in views.items()}


def masked(texts: list[str], stems: list[str]) -> list[str]:
    """The words are removed, as a placeholder would give the label away just as well."""
    accusing = re.compile(rf" ?\b\w*(?:{'|'.join(stems)})\w*", re.IGNORECASE)
    return [accusing.sub("", text) for text in texts]
