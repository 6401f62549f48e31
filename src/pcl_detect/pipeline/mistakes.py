"""`pcl errors`"""

from pathlib import Path

import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import LABELS, score_column
from pcl_detect.pipeline.local_corpus import grade_of, local_corpus, project_root

HELD_OUT = Path("data/held_out")


def mistakes(model: str, label: str | None, count: int) -> list[list[str]]:
    """A table of the surest false alarms, then the surest misses, on the model's held-out rows."""
    name = Path(model).name
    if not (path := project_root() / HELD_OUT / f"{name}.csv").is_file():
        raise PclError(
            f"There is no {HELD_OUT / path.name}. `dvc repro evaluate@{name}` writes it."
        )
    answers = pd.read_csv(path, dtype={"id": str}).set_index("id")
    predicted = [each for each in LABELS if each in answers]
    if (label := label or predicted[0]) not in predicted:
        raise PclError(f"--label: {name} predicts {', '.join(predicted)}, and not {label}.")
    corpus = local_corpus()
    if not answers.index.isin(corpus.index).all():
        raise PclError(f"{name} was scored on another corpus. Run `dvc repro evaluate@{name}`.")

    rows = corpus.join(answers[score_column(label)].rename("score"), how="inner").dropna(
        subset="score"
    )
    flagged, gold = answers[label].reindex(rows.index).eq(1), rows[label].eq(1)
    chosen = {
        "false alarm": rows[flagged & ~gold].nlargest(count, "score"),
        "miss": rows[gold & ~flagged].nsmallest(count, "score"),
    }
    return [
        ["Mistake", "Id", "Score", "Grade", "Keyword", "Text"],
        *(
            [kind, str(key), f"{row.score:.3f}", grade_of(row), row.keyword, row.text]
            for kind, table in chosen.items()
            for key, row in table.iterrows()
        ),
    ]
