"""Write the study's page and plots from its result files."""

from pathlib import Path

from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from pcl_detect.studies.domains.figures import draw_figures
from pcl_detect.studies.domains.findings import Findings
from pcl_detect.studies.page import render_page, write_page
from stages.common import PLOTS, run
from studies.domains.common import DETAILS, HERE, TABLE, load_study

PAGE = Path("docs/domain-study.md")


def page(_: Params) -> None:
    findings = Findings.load(TABLE, DETAILS)
    with whole_folder(PLOTS / "studies/domains") as folder:
        draw_figures(folder, findings)
    write_page(PAGE, render_page(HERE / "page.md.jinja", found=findings, study=load_study()))


if __name__ == "__main__":
    run(page)
