"""`pcl predict`"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from pcl_detect.commands.output import is_stream, output_file, output_submission, protect_input
from pcl_detect.commands.texts import Chunk, TextInput
from pcl_detect.detector import Detector
from pcl_detect.errors import PclError
from pcl_detect.labels import score_column
from pcl_detect.models.store import load_manifest
from pcl_detect.tables.read import format_of
from pcl_detect.tables.table import Row
from pcl_detect.tables.write import WRITERS


def predict(
    given: TextInput,
    model: Path,
    output: Path,
    *,
    output_format: str | None = None,
    prefix: str = "",
    threshold: float | None = None,
    device: str = "auto",
    scheduler: str | None = None,
) -> None:
    kind = output_format or _format_by_name(output)
    semeval = kind == "semeval"
    if semeval and given.split:
        raise PclError("--format semeval has one line for each row, so it cannot take --split.")
    manifest = load_manifest(model)
    read = [*given.files, *model.glob("*")]
    protect_input(output, read)
    with given.open() as table:
        target = (
            output_submission(output, *read)
            if semeval
            else output_file(output, *read, kind=kind, copied=table.columns)
        )
        with target as draft:
            total = given.count_rows()
            added = {
                prefix + name for label in manifest.labels for name in (label, score_column(label))
            }
            if not semeval and (taken := added.intersection(table.columns)):
                raise PclError(
                    f"{table.name} already has a column {min(taken)!r}. Give the new columns "
                    "other names with --prefix, such as --prefix predicted_."
                )
            chunks = given.chunks(table, manifest.kind)
            options: dict[str, Any] = {"find_keywords": given.find_keywords, "threshold": threshold}
            if scheduler:
                from pcl_detect.commands.cluster import predict_on_cluster

                scored = predict_on_cluster(scheduler, model, device, chunks, options)
            else:
                run = Detector.load(model, device).predict
                scored = ((each, run(each.texts, each.keywords, **options)) for each in chunks)
            with closing(scored):
                WRITERS[kind](draft, table, _reported(scored, total, "" if semeval else prefix))
    given.check_all_read()


def _format_by_name(output: Path) -> str:
    kind = format_of(output) or ("csv" if is_stream(output) else "")
    # Excel does not open a plain workbook under the suffix of one with macros.
    if output.suffix.lower() == ".xlsm":
        kind = "xlsm"
    if kind not in WRITERS:
        raise PclError(
            f"Cannot write {output} in the format {kind!r}. Use one of {', '.join(WRITERS)}, as "
            "the file's suffix or with --format."
        )
    return kind


def _reported(
    scored: Iterator[tuple[Chunk, pd.DataFrame]], total: int | None, prefix: str
) -> Iterator[tuple[list[Row], pd.DataFrame]]:
    with tqdm(desc="Predicting", total=total, unit="row", delay=1, mininterval=1) as progress:
        for chunk, predictions in scored:
            yield chunk.rows, predictions.add_prefix(prefix)
            progress.update(len(chunk.rows))
