from pathlib import Path

from support.predicting import PATRONIZING, predicted


def test_predict_gives_the_text_as_written_scores_its_prose_and_names_the_rest(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    Path("site/logo.png").touch()
    Path("site/a.md").write_text(
        f"Run `poor souls` at www.example.org.\n\n£25\n\n{PATRONIZING}\n\n"
        "<iframe srcdoc='Inner'></iframe>\n\n<!-- pcl off -->\n\nPoor.<!-- pcl on -->",
        encoding="utf-8",
    )
    result = predicted(capsys, "site")
    assert result.columns("text", "pcl") == [
        ("Run poor souls at www.example.org.", "0"),
        ("£25", ""),
        (PATRONIZING, "1"),
    ]
    for named in ("Line 7, or a part of it, was not read.", "text after `pcl off` (1)", ".png (1)"):
        assert named in result.stderr


def test_predict_never_takes_mail_for_plain_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("a.eml", "a.mbox"):
        Path(name).write_text("Content-Transfer-Encoding: base64\nSubject: Hi\n\nV2Ugb3Blbi4=")
    result = predicted(capsys, "a.eml", "--input-format", "txt")
    assert result.columns("unit", "text") == [("subject", "Hi"), ("paragraph", "We open.")]
    assert predicted(capsys, "a.mbox").error.endswith("Save each message as .eml or .html.")
