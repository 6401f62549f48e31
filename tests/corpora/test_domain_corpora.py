"""TalkDown and the Unhealthy Comments file. All text here is model-written and model-labelled."""

import hashlib
import io

import pytest
from support.talkdown import EXCHANGES, archive, json_lines, put

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import PinnedFile
from pcl_detect.corpora.download import gather
from pcl_detect.corpora.talkdown import (
    FILES,
    NEEDED,
    balanced_posts,
    is_partial,
    read_talkdown,
    unpack,
)
from pcl_detect.corpora.ucc import read_ucc

ARCHIVE = "talkdown.tar.gz"
COMMENTS = b'"_unit_id","comment","condescending"\n7,"Bless you, you tried.",1\n8,"Fair point.",0\n'


@pytest.fixture
def server(serve):
    served = serve({ARCHIVE: archive(), "val.csv": COMMENTS})

    def pinned(name, sha256):
        return {name: PinnedFile(url=f"{served.url}/{name}", sha256=sha256)}

    served.pins = {
        "talkdown": pinned(ARCHIVE, "0" * 64),
        "ucc": pinned("val.csv", hashlib.sha256(COMMENTS).hexdigest()),
    }
    return served


def test_the_official_layout_is_downloaded_and_read_without_user_names(server, tmp_path, capsys):
    server.script = ["cut"]
    for name, pins in server.pins.items():
        gather(pins, tmp_path / name, name)
    assert {path.name for path in (tmp_path / "talkdown").iterdir()} == set(FILES)
    corpus = read_talkdown(tmp_path / "talkdown")
    assert len(corpus) == 18
    assert corpus["id"].is_unique
    assert not is_partial(corpus)
    assert "heron" not in corpus.to_csv()
    assert corpus["pcl"][:3].tolist() == [1, 0, 0]
    assert corpus["group"].nunique() == 2

    warnings = capsys.readouterr().err
    assert f"warning: {ARCHIVE} has sha256" in warnings
    assert "warning: balanced_train.jsonl has 3 rows, not about 5208" in warnings
    assert "val.csv has sha256" not in warnings
    comments = read_ucc(tmp_path / "ucc")[["text", "pcl", "split"]]
    assert comments.values.tolist() == [
        ["Bless you, you tried.", 1, "dev"],
        ["Fair point.", 0, "dev"],
    ]


@pytest.mark.parametrize(
    ("quoted", "text"), [(True, "Sweetie,"), (False, "Sweetie, the grown-ups are talking.")]
)
def test_the_quoted_span_is_read_where_a_copy_has_it(server, tmp_path, monkeypatch, quoted, text):
    own = put(tmp_path / "own", {f"talkdown/{name}": json_lines(quoted=quoted) for name in NEEDED})
    monkeypatch.setenv("PCL_CORPORA", str(own))
    gather(server.pins["talkdown"], tmp_path / "raw", "talkdown")
    posts = read_talkdown(tmp_path / "raw")
    assert balanced_posts(posts)["text"][0] == text
    assert set(posts["quoted"]) == {quoted}
    assert is_partial(posts)
    assert server.requests == 0


@pytest.mark.parametrize(
    ("name", "script", "accepted", "message"),
    [
        ("talkdown", [], "", "terms were not accepted"),
        ("talkdown", ["404"] * 3, "1", "Cannot download talkdown.tar.gz"),
        ("talkdown", ["wrong"], "1", "talkdown.tar.gz is damaged"),
        ("ucc", ["wrong"] * 3, "1", "Cannot download val.csv"),
    ],
)
def test_a_failed_download_leaves_nothing(
    server, tmp_path, monkeypatch, name, script, accepted, message
):
    server.script = list(script)
    monkeypatch.setenv("PCL_ACCEPT_TERMS", accepted)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(PclError, match=message):
        gather(server.pins[name], tmp_path / "raw", name)
    assert list(tmp_path.iterdir()) == []


def test_members_cannot_choose_where_they_land(tmp_path):
    put(tmp_path, {ARCHIVE: archive({"../../balanced_test.jsonl": b"", "../notes.txt": b""})})
    (folder := tmp_path / "a/b").mkdir(parents=True)
    unpack(tmp_path / ARCHIVE, folder)
    files = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {tmp_path / ARCHIVE, folder / "balanced_test.jsonl"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "lacks balanced_test.jsonl"),
        (b'{"post": "Hello.", "label": true}\n', "no column 'reply'"),
        (json_lines([("Hello.", "Hi.", "maybe")]), "row 1: label is 'maybe'"),
        (json_lines(EXCHANGES[1:]), "both condescending posts and others"),
    ],
)
def test_an_unusable_copy_is_refused_with_its_cause(tmp_path, content, message):
    put(tmp_path, {NEEDED[0]: json_lines()} | ({NEEDED[1]: content} if content else {}))
    with pytest.raises(PclError, match=message):
        read_talkdown(tmp_path)


def test_the_real_comments_have_their_published_counts(real_corpora):
    if not (real_corpora / "ucc/val.csv").exists():
        pytest.skip("PCL_CORPORA has no ucc/val.csv")
    assert read_ucc(real_corpora / "ucc")["pcl"].value_counts().to_dict() == {0: 4189, 1: 238}
