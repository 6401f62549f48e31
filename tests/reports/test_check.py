import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import pcl
from support.drafts import save_with_a_scanned_page
from support.marking import load_instead, marking_detector
from support.watching import watch

from pcl_detect.detector.advice import ADVICE
from pcl_detect.documents import FORMATS
from pcl_detect.predicting.texts import CHUNK_SIZES

DOCUMENTS = Path(__file__).parents[1] / "documents/saved"
DRAFT = """---
layout: post
---

The shelter has forty beds.
It opens at six, and **these poor souls** queue for hours.

- It takes just a smile
"""


@pytest.fixture
def detector(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PCL_MODEL", "any")
    Path("draft.md").write_text(DRAFT)
    watch(detector := marking_detector())
    return load_instead(monkeypatch, detector)


def test_findings_are_printed_as_a_linter_does(detector, capsys):
    assert pcl("check", "draft.md") == 1
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        'draft.md:6:24: 0.95 compassion "these poor souls queue for hours"',
        'draft.md:8:3: 0.73 shallow_solution "It takes just a smile"',
    ]
    assert ADVICE["compassion"].text in printed.err
    assert "Flagged 2 of 2 paragraphs in 1 file. Detector: detector." in printed.err


def test_the_threshold_decides_the_status(detector, capsys):
    assert pcl("check", "draft.md", "--threshold", "0.96") is None
    assert capsys.readouterr().out == ""
    assert pcl("check", "draft.md", "--threshold", "0.9") == 1
    assert capsys.readouterr().out.count("\n") == 1


def test_every_format_gives_the_same_findings_and_a_bad_file_stops_nothing(detector, capsys):
    Path("drafts").mkdir()
    for name in ("appeal.docx", "appeal.html", "appeal.pdf", "appeal.txt", "encrypted.pdf"):
        shutil.copy(DOCUMENTS / name, "drafts")
    assert pcl("check", "lost.md", "drafts", "drafts/appeal.pdf", "--format", "json") == 2
    report = json.loads(capsys.readouterr().out)
    assert report["files"] == 4
    assert report["errors"][0] == "lost.md: no such file."
    assert "encrypted.pdf is encrypted" in report["errors"][1]
    found = [(each["category"], each["phrase"]) for each in report["findings"]]
    assert found == 4 * found[:2]
    assert found[0] == (
        "compassion",
        "Winter is close, and these poor souls don\u2019t know where to turn",
    )
    places = [(each["unit"], each["line"]) for each in report["findings"][::2]]
    assert (places[0], places[2], places[3]) == (("paragraph", 3), ("page", 1), ("line", 3))


def test_a_place_that_is_not_a_line_says_so(detector, capsys):
    pcl("check", DOCUMENTS / "appeal.docx")
    assert capsys.readouterr().out.splitlines()[0].endswith('" (paragraph 3)')


def test_standard_input_is_read_and_cannot_drive_the_terminal(detector, capsys, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(b"\nThese \x1b[2Jpoor souls wait."))
    monkeypatch.setattr("sys.stdin", piped)
    assert pcl("check", "-") == 1
    assert capsys.readouterr().out == (
        'standard input:2:1: 0.95 compassion "These \\x1b[2Jpoor souls wait"\n'
    )


def test_the_help_offers_every_format(capsys):
    pcl("check", "--help")
    (offered,) = re.findall(r"--input-format [<\[]([a-z|]+)", capsys.readouterr().out)
    assert set(offered.split("|")) == FORMATS.keys()


@pytest.mark.parametrize("name", ["html", "markdown", "rst", "txt"])
def test_each_text_format_can_be_named(detector, name):
    Path("plea").write_text("These poor souls wait.")
    assert pcl("check", "plea", "--input-format", name) == 1


def test_no_failure_passes_for_a_finding(tmp_path, capsys, monkeypatch):
    (draft := tmp_path / "draft.md").write_text(DRAFT)
    assert pcl("check", draft, "--model", tmp_path) == 2
    assert "not a detector folder" in capsys.readouterr().err
    detector = load_instead(monkeypatch, marking_detector())
    assert pcl("check", draft, "--model", tmp_path, "--threshold", "50") == 2
    watch(detector).before = None
    assert pcl("check", draft, "--model", tmp_path) == 2


def report_of(capsys, *arguments):
    status = pcl("check", *arguments, "--format", "json")
    return status, json.loads(capsys.readouterr().out)


def test_unread_prose_is_named_and_fails_the_check_until_it_is_accepted(detector, capsys):
    save_with_a_scanned_page("scan.docx")
    assert pcl("check", "scan.docx") == 2
    said = capsys.readouterr().err
    assert "scan.docx has a picture that may be scanned text" in said
    assert "Files with unread prose: 1." in said
    assert said.endswith("leave its file out with --exclude, or give --allow-unread.\n")
    status, report = report_of(capsys, "scan.docx")
    assert (status, report["errors"]) == (2, [])
    reason = "a picture that may be scanned text"
    assert report["unread"] == [
        {"file": "scan.docx", "unit": "picture", "line": 1, "reason": reason, "prose": True}
    ]
    assert pcl("check", "scan.docx", "--exclude", "scan.docx") is None
    assert pcl("check", "scan.docx", "--allow-unread") is None
    assert "may be scanned text" in capsys.readouterr().err
    assert pcl("check", "scan.docx", "draft.md", "--allow-unread") == 1
    assert pcl("check", "scan.docx", "lost.md", "--allow-unread") == 2
    assert pcl("check", "scan.docx", "--verdicts", "v.csv", "--accept") == 2


def test_a_paragraph_in_another_language_is_unread_prose(detector, capsys):
    french = "Nous ouvrons chaque soir \u00e0 six heures, m\u00eame pendant l'hiver."
    Path("a.md").write_text(f"We open at six.\n\n> {french}\n", "utf-8")
    status, report = report_of(capsys, "a.md")
    assert status == 2
    assert [(part["line"], part["reason"], part["prose"]) for part in report["unread"]] == [
        (3, "text that does not look like English", True)
    ]
    assert pcl("check", "a.md", "--allow-unread") is None
    assert pcl("check", "a.md", "--skip", "quotes") is None


def test_a_strict_check_also_fails_on_files_that_may_hold_prose(detector, capsys):
    Path("site").mkdir()
    for name in ("index.md", "about.php", "logo.png"):
        Path("site", name).write_text("It opens at six.")
    assert pcl("check", "site", "--verdicts", "site/v.csv", "--accept") is None
    assert "these may hold prose: site/about.php." in capsys.readouterr().err
    strict = ("site", "--verdicts", "site/v.csv", "--strict")
    status, report = report_of(capsys, *strict)
    assert (status, report["may_hold_prose"]) == (2, ["site/about.php"])
    assert pcl("check", *strict, "--exclude", "*.php") is None
    status, report = report_of(capsys, *strict, "--input-format", "html")
    assert (status, report["files"]) == (None, 2)
    assert pcl("check", *strict, "--allow-unread") == 2
    assert "Give one of them" in capsys.readouterr().err


def test_an_anchored_pattern_leaves_out_the_same_named_file_as_in_a_folder(detector, capsys):
    Path("blog").mkdir()
    for name in ("index.md", "blog/index.md"):
        Path(name).write_text("These poor souls wait.")
    status, report = report_of(capsys, "index.md", "blog/index.md", "--exclude", "/index.md")
    assert (status, [each["file"] for each in report["findings"]]) == (1, ["blog/index.md"])


def test_the_documented_hook_takes_every_file_that_is_read():
    manual = (Path(__file__).parents[2] / "docs/drafts.md").read_text("utf-8")
    (pattern,) = re.findall(r"^ +files: (.*)", manual, re.MULTILINE)
    suffixes = [suffix for each in FORMATS.values() for suffix in each.suffixes]
    assert [each for each in suffixes if not re.search(pattern, f"a/b{each.upper()}")] == []
    assert not re.search(pattern, "verdicts.csv")


def test_in_one_pipe_progress_never_shares_a_line_with_a_finding(detector, monkeypatch):
    Path("many.txt").write_text("These poor souls wait.\n\n" * 300)
    monkeypatch.setitem(CHUNK_SIZES, "classical", (7, 10_000))
    monkeypatch.setattr("pcl_detect.core.progress.SECONDS_BETWEEN_LINES", 0)
    with Path("log").open("a") as out, Path("log").open("a", buffering=1) as err:
        monkeypatch.setattr("sys.stdout", out)
        monkeypatch.setattr("sys.stderr", err)
        assert pcl("check", "many.txt") == 1
    log = Path("log").read_bytes().decode()
    assert "Checking" in log
    assert "\r" not in log
    findings = re.findall(r'(?m)^many.txt:\d+:1: .*"These poor souls wait"$', log)
    assert len(findings) == 300


def test_a_detector_of_whole_paragraphs_says_so(detector, capsys):
    (caveat,) = report_of(capsys, "draft.md")[1]["caveats"]
    assert "scores each paragraph as a whole" in caveat
    pcl("check", "draft.md")
    assert caveat in capsys.readouterr().err


def test_each_sentence_is_reported_with_its_own_score(detector, capsys, monkeypatch):
    load_instead(monkeypatch, marking_detector(sentences=True))
    Path("a.md").write_text("It takes just a smile. We open at six. These poor souls wait.")
    assert pcl("check", "a.md") == 1
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        'a.md:1:1: 0.73 shallow_solution "It takes just a smile"',
        'a.md:1:40: 0.95 compassion "These poor souls wait"',
    ]
    assert "Flagged 1 of 1 paragraphs" in printed.err
    assert "as a whole" not in printed.err


def test_a_check_with_verdicts_imports_no_library_for_tables_or_other_formats(detector):
    script = (
        "import sys; from support.command import pcl; from support.marking import *;"
        "from pcl_detect import Detector; Detector.load = lambda *_: marking_detector();"
        "assert pcl('check', 'draft.md', '--verdicts', 'v.csv', '--accept') is None;"
        "print(*sys.modules)"
    )
    path = os.pathsep.join(sys.path)
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": path}, text=True
    )
    assert {"pandas", "scipy", "pyarrow", "openpyxl", "docx", "jinja2"} & set(
        loaded.split()
    ) == set()


def test_all_that_is_left_out_on_purpose_is_counted_and_fails_nothing(detector, capsys):
    Path("site/old").mkdir(parents=True)
    for name in ("a.png", "b.PNG", "c.css", "old/plea.md", ".notes.md"):
        Path("site", name).write_text("These poor souls wait.")
    Path("site/a.md").write_text(
        "# Poor souls\n\n> These poor souls\n\n```\npoor souls\n```\n\nIt opens at six.\n\n25"
    )
    options = ("site", "--strict", "--exclude", "old/", "--skip", "headings", "--skip", "quotes")
    assert pcl("check", *options) is None
    assert [line for line in capsys.readouterr().err.splitlines() if "as a whole" not in line] == [
        "Parts left out on purpose: a skipped heading (1), a skipped quote (1), "
        "a block of code (1).",
        "Files passed over, which are not documents: .png (2), .css (1).",
        "Paths excluded: site/old.",
        "Hidden paths passed over: site/.notes.md.",
        "Flagged 0 of 1 paragraphs in 1 file. Detector: detector.",
    ]
    status, report = report_of(capsys, *options[:-2])
    assert (status, [each["line"] for each in report["findings"]]) == (1, [3])
    assert (report["passed_over"], report["excluded"]) == ({".png": 2, ".css": 1}, ["site/old"])


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_text_that_is_switched_off_is_reported_as_left_out(detector, capsys, name):
    Path(name).write_text("<!-- pcl off -->\n\nPoor souls.\n\n<!-- pcl on -->\n\nWe open at six.")
    status, report = report_of(capsys, name, "--strict")
    assert (status, report["paragraphs"]) == (None, 1)
    assert any("pcl off" in part["reason"] for part in report["unread"])


def test_a_hook_may_name_only_excluded_files(detector):
    assert pcl("check", "draft.md", "--exclude", "*.md") is None


def test_an_accepted_paragraph_may_move_and_be_wrapped_but_not_reworded(detector, capsys):
    Path("copy.md").write_text(DRAFT)
    assert pcl("check", ".", "--verdicts", "v.csv", "--accept") is None
    assert "v.csv: 4. Judged fine: 0. Left for later: 4. Newly added: 2." in capsys.readouterr().err
    assert Path("v.csv").read_text().count(",later\n") == 2
    assert sorted(path.name for path in Path().iterdir()) == ["copy.md", "draft.md", "v.csv"]
    Path("moved.html").write_text(
        "<p>It takes just a smile now<p>The shelter has\nforty beds. It opens at six,\n"
        "and these <b>poor</b> souls queue for hours."
    )
    status, report = report_of(capsys, "moved.html", "--verdicts", "v.csv")
    assert (status, report["accepted"], report["added"]) == (1, 1, 0)
    assert [each["phrase"] for each in report["findings"]] == ["It takes just a smile now"]


def test_stored_verdicts_keep_their_meaning_beside_findings_left_for_later(detector, capsys):
    Path("v.csv").write_text(stored := "text,label\nIt takes just a smile,0\n")
    status, report = report_of(capsys, "draft.md", "--verdicts", "v.csv", "--accept")
    assert (status, report["accepted"], report["later"], report["findings"]) == (None, 2, 1, [])
    assert Path("v.csv").read_text().startswith(stored)
    Path("v.csv").write_text(Path("v.csv").read_text().replace("later", "1"))
    status, report = report_of(capsys, "draft.md", "--verdicts", "v.csv")
    assert (status, report["accepted"], report["later"], len(report["findings"])) == (1, 1, 0, 1)


@pytest.mark.parametrize("options", [[], ["--accept"], ["--fail-threshold", "1"]])
def test_a_paragraph_labelled_1_fails_whatever_the_detector_thinks(detector, capsys, options):
    Path("a.txt").write_text("We open at six.\n\n- Bless the dears.\n")
    Path("v.csv").write_text("text,label\nBless the dears.,1\nIn no draft.,1\n")
    assert pcl("check", "a.txt", "--verdicts", "v.csv", *options) == 1
    printed = capsys.readouterr()
    assert printed.out == 'a.txt:3:3: 0.12 pcl "Bless the dears." (labelled patronizing)\n'
    assert "Flagged 1 of 2 paragraphs" in printed.err


def test_findings_under_the_fail_threshold_are_listed_and_fail_nothing(detector, capsys):
    status, report = report_of(capsys, "draft.md", "--fail-threshold", "0.9")
    assert (status, [each["fails"] for each in report["findings"]]) == (1, [True, False])
    assert pcl("check", "draft.md", "--fail-threshold", "0.96") is None
    printed = capsys.readouterr()
    assert [line.endswith(" (notice)") for line in printed.out.splitlines()] == [True, True]
    assert "Phrases under 0.96, which fail nothing: 2." in printed.err
    assert pcl("check", "draft.md", "lost.md", "--fail-threshold", "0.96") == 2


def test_a_score_that_fails_is_always_listed(detector, capsys):
    Path("a.md").write_text("We open at six.")
    status, report = report_of(capsys, "a.md", "--fail-threshold", "0.1")
    assert (status, len(report["findings"])) == (1, 1)
    assert pcl("check", "a.md", "--fail-threshold", "0.1", "--threshold", "0.5") == 2
    assert "--fail-threshold is below --threshold" in capsys.readouterr().err


def test_accepting_overrules_nobody(detector, capsys):
    Path("v.csv").write_text(held := "Label;Text;By\nyes;It takes just a smile;Ann\n")
    status, report = report_of(capsys, "draft.md", "--verdicts", "v.csv", "--accept")
    assert (status, report["added"], len(report["findings"])) == (1, 1, 1)
    assert Path("v.csv").read_text().startswith(held + "later;The shelter has forty beds. It opens")


@pytest.mark.parametrize("name", ["v.csv", "v.json", "v.parquet", "v.xlsx"])
def test_accepting_nothing_starts_a_file_that_later_checks_can_use(detector, name):
    assert pcl("check", "draft.md", "--threshold", "1", "--verdicts", name, "--accept") is None
    assert pcl("check", "draft.md", "--verdicts", name) == 1
    assert pcl("check", "draft.md", "--verdicts", name, "--accept") is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--accept"], "--accept needs a file"),
        (["--verdicts", "lost.csv"], "lost.csv: no such file"),
        (["--verdicts", "draft.md", "--accept"], "rows can only be added to"),
    ],
)
def test_verdicts_that_cannot_be_used_stop_the_check_first(detector, capsys, options, message):
    assert pcl("check", "draft.md", *options) == 2
    assert message in capsys.readouterr().err
    assert (watch(detector).seen, Path("draft.md").read_text()) == ([], DRAFT)


def test_batches_run_on_across_files(detector, capsys, monkeypatch):
    names = [f"{n}.md" for n in range(5)]
    for name in names:
        Path(name).write_text(DRAFT)
    monkeypatch.setitem(CHUNK_SIZES, "classical", (3, 10_000))
    _, report = report_of(capsys, *names)
    assert list(map(len, watch(detector).batches)) == [3, 3, 3, 1]
    places = [(each["file"], each["line"]) for each in report["findings"]]
    assert places == [(name, line) for name in names for line in (6, 8)]


def test_a_reader_that_stops_early_gets_no_error_message(tmp_path):
    (tmp_path / "a.md").write_text(DRAFT)
    script = (
        "from support.marking import *; from pcl_detect import Detector, cli;"
        "Detector.load = lambda *_: marking_detector(); cli.main()"
    )
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-c", script, "check", tmp_path / "a.md", "--no-cache"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=writing,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, "")
