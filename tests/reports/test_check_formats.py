import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from support.command import pcl
from support.drafts import save_with_a_scanned_page
from support.marking import load_instead, marking_detector

from pcl_detect.detector.advice import ADVICE

ODD_NAME = "a,line=9::b\n::error::c %0A.txt"
ODD_PHRASE = "These poor souls %0A::error::x ##[error]y [z](1) {0} \x1b"


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PCL_MODEL", "any")
    Path("a.md").write_text(
        "We open at six, and these *poor souls* wait.\n\nIt takes just\na smile.\n"
    )
    save_with_a_scanned_page("b.docx", "These poor souls wait.")
    load_instead(monkeypatch, marking_detector())


def test_github_gets_an_annotation_for_each_finding_and_all_that_was_not_read(capsys):
    assert pcl("check", Path.cwd() / "a.md", "b.docx", "lost.md", "--format", "github") == 2
    pity = f"may be patronizing (score 0.95). {ADVICE['compassion'].text}"
    assert capsys.readouterr().out.splitlines() == [
        "::error title=Not checked::lost.md: no such file.",
        "::warning file=b.docx,title=Not read::picture 1: a picture that may be scanned text",
        "::warning file=a.md,line=1,endLine=1,col=21,endColumn=43,title=Invites pity (detector)::"
        f'"these poor souls wait" {pity}',
        '::warning file=a.md,line=3,endLine=4,title=Quick fix (detector)::"It takes just a smile" '
        f"may be patronizing (score 0.73). {ADVICE['shallow_solution'].text}",
        '::warning file=b.docx,title=Invites pity (detector)::"These poor souls wait" '
        f"(paragraph 1) {pity}",
    ]


def test_a_draft_cannot_give_github_a_command(capsys):
    Path("odd").mkdir()
    Path("odd", ODD_NAME).write_text(ODD_PHRASE)
    Path("odd", ODD_NAME + "##[error].md").write_text("")
    Path("odd", "x.\n::error::y").write_text("")
    assert pcl("check", "odd", "--format", "github") == 1
    printed = capsys.readouterr()
    (line,) = printed.out.splitlines()
    _, command, message = line.split("::", 2)
    properties = dict(each.split("=", 1) for each in command.removeprefix("warning ").split(","))
    assert (unquote(properties["file"]), properties["line"]) == (f"odd/{ODD_NAME}", "1")
    assert unquote(message).startswith('"These poor souls %0A')
    assert not re.search(r"^\s*::|##\[|\x1b", printed.err, re.MULTILINE)


def run_of(capsys, *arguments):
    status = pcl("check", *arguments, "--format", "sarif")
    log = json.loads(capsys.readouterr().out)
    assert log["version"] == "2.1.0"
    return status, log["runs"][0]


def test_sarif_places_each_phrase_and_names_what_was_not_read(capsys):
    status, run = run_of(capsys, "a.md", "b.docx", "--strict")
    rules = [result["ruleId"] for result in run["results"]]
    assert (status, rules) == (2, ["compassion", "shallow_solution", "compassion"])
    assert set(rules) <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    first, second, word = (each["locations"][0]["physicalLocation"] for each in run["results"])
    assert first["region"] == {"startLine": 1, "startColumn": 21, "endLine": 1, "endColumn": 44}
    assert second["region"] == {"startLine": 3, "startColumn": 1, "endLine": 4, "endColumn": 8}
    assert word == {"artifactLocation": {"uri": "b.docx"}}
    assert "(paragraph 1)" in run["results"][2]["message"]["text"]
    (invocation,) = run["invocations"]
    unread = invocation["toolExecutionNotifications"][0]
    assert (invocation["executionSuccessful"], unread["level"]) == (False, "error")
    assert "scanned text" in unread["message"]["text"]
    assert run["properties"] == {"detector": "detector"}


def test_a_draft_cannot_put_a_link_or_a_placeholder_into_sarif(capsys):
    Path(ODD_NAME).write_text("These poor souls [click](1) {0} \\ wait")
    _, run = run_of(capsys, ODD_NAME)
    (result,) = run["results"]
    assert result["message"]["text"].startswith(r'"These poor souls \[click\](1) {{0}} \\ wait"')
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%.]+", uri)
    assert unquote(uri) == ODD_NAME
