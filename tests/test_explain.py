import html
import re

import pytest
from support.command import pcl

from pcl_detect import Detector
from pcl_detect.commands import explain

MARKUP = '<script>alert(1)</script> <img src=x> {{ 7 * 7 }} &lt; "quoted"'


@pytest.mark.parametrize("name", ["svm", "tiny"])
def test_the_page_ranks_highlights_and_escapes(trained, parts, tmp_path, name):
    model, page = trained.root / "data/models" / name, tmp_path / "page.html"
    texts = [f"{text} {MARKUP}" if n % 2 else text for n, text in enumerate(parts.dev["text"])]
    (source := tmp_path / "<b>.txt").write_text("\n\n".join(texts))
    assert pcl("explain", source, "--model", model, "-o", page) is None

    content, predictions = page.read_text("utf-8"), Detector.load(model).predict(texts)
    shown = re.findall(r'<p class="text" dir="auto">(.*?)</p>', content, re.DOTALL)
    ranking = predictions.sort_values("pcl_score", ascending=False, kind="stable").index
    assert [html.unescape(re.sub("</?mark>", "", text)) for text in shown] == [
        texts[i] for i in ranking
    ]
    assert not re.search("<script|<img|<b>|https?:", content)
    assert content.count('class="flagged"') == predictions["pcl"].sum()
    assert "<mark>" in shown[0]
    assert "Speaks from above" in content
    assert "a prompt for a human reader, not a verdict" in content


def test_too_many_paragraphs_are_refused(tmp_path, svm, monkeypatch):
    monkeypatch.setattr(explain, "MOST_EXPLAINED", 2)
    (source := tmp_path / "in.txt").write_text("a\n\nb\n\nc")
    assert "more than 2 paragraphs" in pcl(
        "explain", source, "--model", svm, "-o", tmp_path / "p.html"
    )
    assert not (tmp_path / "p.html").exists()
