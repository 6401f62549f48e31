"""`pcl predict`"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from pcl_detect.commands.output import output_file, output_folder
from pcl_detect.commands.texts import Chunk, TextInput
from pcl_detect.detector import Detector
from pcl_detect.errors import PclError
from pcl_detect.labels import score_column
from pcl_detect.models.store import load_manifest
from pcl_detect.tables.read import STANDARD_STREAM, format_of, open_table
from pcl_detect.tables.table import Row
from pcl_detect.tables.write import WRITERS


def predict(
    given: TextInput,
    model: Path,
    output: Path,
    *,
    output_format: str | None = None,
    prefix: str = "",
    device: str = "auto",
    scheduler: str | None = None,
) -> None:
    kind = output_format or ("csv" if output == STANDARD_STREAM else format_of(output))
    if kind not in WRITERS:
        raise PclError(
            f"Cannot write {output} in the format {kind!r}. Use one of {', '.join(WRITERS)}, as "
            "the file's suffix or with --format."
        )
    manifest = load_manifest(model)
    total = given.count_rows()
    semeval = kind == "semeval"
    target = output_folder(output) if semeval else output_file(output, given.source.path)
    with target as draft, open_table(given.source, given.text_column) as table:
        added = {
            prefix + name for label in manifest.labels for name in (label, score_column(label))
        }
        if not semeval and (taken := added.intersection(table.columns)):
            raise PclError(
                f"{table.name} already has a column {min(taken)!r}. Give the new columns other "
                "names with --prefix, such as --prefix predicted_."
            )
        chunks = given.chunks(table, manifest.kind)
        if scheduler:
            from pcl_detect.commands.cluster import predict_on_cluster

            scored = predict_on_cluster(scheduler, model, device, chunks, given.find_keywords)
        else:
            run = partial(Detector.load(model, device).predict, find_keywords=given.find_keywords)
            scored = ((chunk, run(chunk.texts, chunk.keywords)) for chunk in chunks)
        with closing(scored):
            WRITERS[kind](draft, table, _reported(scored, total, "" if semeval else prefix))


def _reported(
    scored: Iterator[tuple[Chunk, pd.DataFrame]], total: int | None, prefix: str
) -> Iterator[tuple[list[Row], pd.DataFrame]]:
    with tqdm(desc="Predicting", total=total, unit="row", delay=1, mininterval=1) as progress:
        for chunk, predictions in scored:
            yield chunk.rows, predictions.add_prefix(prefix)
            progress.update(len(chunk.rows))
