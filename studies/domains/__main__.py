import numpy as np
import pandas as pd

from pcl_detect.errors import warn
from pcl_detect.features.tfidf import Vocabulary
from pcl_detect.files import write_json
from pcl_detect.labels import PCL
from pcl_detect.params import Params
from pcl_detect.training.features import pairs_of, trunk_of
from stages.common import store_of
from studies.common import DATA, check_recipe, encoder_of, main, pick
from studies.domains.cells import run_setup
from studies.domains.corpora import Corpora
from studies.domains.general import general
from studies.domains.plan import load_study, load_transformers, setups_of
from studies.domains.report import findings, page
from studies.results import record
from studies.scores import kept_file


def check(params: Params) -> None:
    study, settings = load_study(), load_transformers()
    if study.download or settings.general:
        warn("The study's `download` and `general` are ignored: the main params.yaml has both.")
    encoder_of(params, study.views.tokenizer)
    for model in settings.models:
        check_recipe(params, model, settings.recipe_of(model, params))


def prepare(params: Params) -> None:
    corpora = Corpora(params, load_study())
    posts = corpora.others["talkdown"].assign(corpus="talkdown", copy=corpora.copy["talkdown"])
    files = pd.concat([posts, corpora.others["ucc"].assign(corpus="ucc", copy="whole", file="val")])
    labels = files.groupby(["corpus", "copy", "file"], sort=False)[PCL]
    record("domains/corpora", labels.agg(rows="size", positives="sum").reset_index(), ["file"])


def views(params: Params) -> None:
    """Each class's top terms, by summed TF-IDF over a view's balanced training rows."""
    corpora, tables = Corpora(params, load_study()), []
    for view in ("news", "post"):
        vocabulary = Vocabulary.fit(train := corpora.parts(view, 1).train, corpora.study.tfidf)
        matrix = vocabulary.matrix(train["text"].tolist(), train["context"].tolist())
        for label in (1, 0):
            sums = np.asarray(matrix[train[PCL].to_numpy() == label].sum(axis=0)).ravel()
            terms = pd.DataFrame({"view": view, PCL: label, "term": vocabulary.terms, "sum": sums})
            tables.append(terms.nlargest(15, "sum"))
    top = pd.concat(tables).assign(corpus=params.corpus.source)
    record("domains/terms", top, ["view", PCL, "term"], f"corpus == '{params.corpus.source}'")


def encode(params: Params, model: str, view: str) -> None:
    encoder, store = load_transformers().recipe_of(model, params).encoder, store_of(params)
    pairs = pairs_of(store, encoder, Corpora(params, load_study(), model).view(view), False)
    print(trunk_of(store, encoder, pairs) if encoder.frozen_layers else pairs)


def cells(params: Params, model: str) -> None:
    """`model` is a transformer, or `classical`. Only the latter read masked and truncated text."""
    corpora = Corpora(params, study := load_study(), None if model == "classical" else model)
    for setup in setups_of(study):
        if not corpora.transformer or not setup.name.endswith(("masked", "truncated")):
            for each in [model] if corpora.transformer else study.classical:
                run_setup(setup, each, corpora)
    page(params)


def cell(params: Params, model: str, setup: str) -> None:
    study = load_study()
    chosen = pick("setup", setup, {each.name: each for each in setups_of(study)})
    run_setup(chosen, model, Corpora(params, study, None if model in study.classical else model))
    page(params)


def tables(params: Params) -> None:
    """The best cells' examples hold corpus text, and so stay out of git."""
    examples = [
        {name: best[name] for name in ("model", "train", "test")}
        | {"rows": pd.read_parquet(file).to_dict("records")}
        for best in findings(params.corpus.source)["best"].to_dict("records")
        if (file := kept_file(params, f"{best['hash']}-{best['test']}")).exists()
    ]
    write_json(DATA / "domains/examples.json", examples)


if __name__ == "__main__":
    main("domains", check, prepare, views, encode, cells, cell, general, tables, page)
