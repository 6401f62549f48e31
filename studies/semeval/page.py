"""Write the study's page and plots from its result files."""

from pathlib import Path

from pcl_detect.files import whole_folder
from pcl_detect.labels import CATEGORIES
from pcl_detect.params import Beta, Params
from pcl_detect.studies.page import render_page, write_page
from pcl_detect.studies.semeval.figures import draw_figures
from pcl_detect.studies.semeval.findings import Findings
from stages.common import PLOTS, run
from studies.semeval.common import DETAILS, HERE, TABLE, load_study

PAGE = Path("docs/semeval-study.md")


def page(_: Params) -> None:
    study, findings = load_study(), Findings.load(TABLE, DETAILS)
    beta = Beta(pcl=study.tasks.pcl.beta, categories=study.tasks.categories.beta)
    with whole_folder(PLOTS / "studies/semeval") as folder:
        draw_figures(folder, findings, beta)
    text = render_page(HERE / "page.md.jinja", found=findings, study=study, categories=CATEGORIES)
    write_page(PAGE, text)


if __name__ == "__main__":
    run(page)
