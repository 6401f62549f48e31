import pandas as pd

from pcl_detect.features.hub import load_tokenizer
from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from pcl_detect.studies.domains.views import build_views
from pcl_detect.studies.forms import Form
from stages.common import CORPUS, run
from studies.domains.common import DATA, VIEWS, load_study


def views(params: Params) -> None:
    settings = load_study().views
    encoder = Form(model=settings.tokenizer, keyword=False).recipe(params).encoder
    tokenizer = load_tokenizer(encoder.name, encoder.revision)
    files = (CORPUS, DATA / "talkdown.parquet", DATA / "ucc.parquet")
    news, reddit, comments = map(pd.read_parquet, files)
    with whole_folder(VIEWS) as folder:
        for name, view in build_views(news, reddit, comments, settings, tokenizer).items():
            view.to_parquet(folder / f"{name}.parquet", index=False)


if __name__ == "__main__":
    run(views)
