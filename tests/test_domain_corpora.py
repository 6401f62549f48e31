"""TalkDown and the Unhealthy Comments file. All text here is model-written and model-labelled."""

import hashlib
import io
import json
import shutil
import tarfile

import pandas as pd
import pytest
from support.project import ROOT, Project

from pcl_detect.corpora.talkdown import FILES, NEEDED, is_partial, read_talkdown, unpack
from pcl_detect.corpora.ucc import read_ucc
from pcl_detect.errors import PclError
from pcl_detect.studies.domains.settings import Address, Downloads
from pcl_detect.studies.domains.sources import ARCHIVE, gather

EXCHANGES = [
    ("Sweetie, the grown-ups\n\nare talking.", "No need to be condescending.", True),
    ("The ferry leaves at nine.", "My uncle was condescending about ferries.", False),
    ("The ferry leaves  at nine.", "Thanks, I will pack tonight.", False),
]
COMMENTS = b'"_unit_id","comment","condescending"\n7,"Bless you, you tried.",1\n8,"Fair point.",0\n'


def json_lines(exchanges=EXCHANGES):
    rows = (
        {
            **{"quotedpost": post[:9], "quotedreply": reply[:9], "label": label},
            **{"post": post, "reply": reply, "post_user": "heron_41", "reply_user": "heron_42"},
            **{"start_offset": 0, "end_offset": 9, "reddit_post_id": "a", "reddit_reply_id": "b"},
        }
        for post, reply, label in exchanges
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def archive(names=tuple(f"data/{name}" for name in (*FILES, "annotated.jsonl"))):
    packed, content = io.BytesIO(), json_lines()
    with tarfile.open(fileobj=packed, mode="w:gz") as members:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            members.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


@pytest.fixture
def server(serve):
    served = serve({ARCHIVE: archive(), "val.csv": COMMENTS})
    served.downloads = Downloads(
        talkdown=Address(url=f"{served.url}/{ARCHIVE}", sha256="0" * 64),
        ucc=Address(url=f"{served.url}/val.csv", sha256=hashlib.sha256(COMMENTS).hexdigest()),
    )
    return served


def test_the_official_layout_is_downloaded_and_read_without_user_names(server, tmp_path, capsys):
    server.script = ["cut"]
    gather(server.downloads, tmp_path / "raw")
    assert {path.name for path in (tmp_path / "raw").iterdir()} == {*FILES, "val.csv"}
    corpus = read_talkdown(tmp_path / "raw")
    assert len(corpus) == 18
    assert corpus["id"].is_unique
    assert not is_partial(corpus)
    assert "heron" not in corpus.to_csv()
    assert corpus["post"][0] == "Sweetie, the grown-ups are talking."
    assert corpus["pcl"][:3].tolist() == [1, 0, 0]
    assert corpus["group"].nunique() == 2

    warnings = capsys.readouterr().err
    assert f"warning: {ARCHIVE} has sha256" in warnings
    assert "warning: balanced_train.jsonl has 3 rows, not about 5208" in warnings
    assert "val.csv has sha256" not in warnings
    comments = read_ucc(tmp_path / "raw")[["text", "pcl", "split"]]
    assert comments.values.tolist() == [
        ["Bless you, you tried.", 1, "dev"],
        ["Fair point.", 0, "dev"],
    ]


@pytest.mark.parametrize(
    ("script", "accepted", "message"),
    [
        ([], "", "terms were not accepted"),
        (["404"] * 3, "1", "Cannot download talkdown.tar.gz"),
        (["wrong"], "1", "talkdown.tar.gz is damaged"),
        (["right", *["wrong"] * 3], "1", "Cannot download val.csv"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, monkeypatch, script, accepted, message):
    server.script = list(script)
    monkeypatch.setenv("PCL_ACCEPT_TERMS", accepted)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(PclError, match=message):
        gather(server.downloads, tmp_path / "raw")
    assert list(tmp_path.iterdir()) == []


def test_members_cannot_choose_where_they_land(tmp_path):
    put(tmp_path, {ARCHIVE: archive(["../../balanced_test.jsonl", "../notes.txt"])})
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


def test_the_stages_follow_the_users_copy_from_partial_to_whole(server, tmp_path):
    project = Project.create(tmp_path / "project")
    left_out = shutil.ignore_patterns("dvc.lock", "__pycache__")
    shutil.copytree(ROOT / "studies", project.root / "studies", ignore=left_out)
    project.set({"download": server.downloads.model_dump()}, "studies/domains/params.yaml")
    own = put(tmp_path / "own", {f"talkdown/{name}": json_lines() for name in NEEDED})

    def copies():
        project.run("dvc", "repro", "studies/domains/dvc.yaml", env={"PCL_CORPORA": str(own)})
        counted = pd.read_csv(project.root / "metrics/studies/domains/corpora.csv")
        return counted.query("corpus == 'talkdown'")["copy"].tolist()

    put(own, {"ucc/val.csv": COMMENTS})
    assert copies() == ["partial"] * 2
    put(own, {f"talkdown/{ARCHIVE}": archive()})
    assert copies() == ["whole"] * 6
    assert server.requests == 0


def test_the_real_comments_have_their_published_counts(real_corpora):
    if not (real_corpora / "ucc/val.csv").exists():
        pytest.skip("PCL_CORPORA has no ucc/val.csv")
    assert read_ucc(real_corpora / "ucc")["pcl"].value_counts().to_dict() == {0: 4189, 1: 238}
