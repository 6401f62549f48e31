"""Putting a detector or a project into the folder that a user named."""

from pathlib import Path

import pytest

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import whole
from pcl_detect.core.output import new_folder

FILES = {"detector.json": "ours", "README.md": "ours", "members/a": "ours"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(draft):
    # As `save_detector` does, this replaces the draft folder itself.
    with whole(draft) as folder:
        (folder / "members").mkdir(parents=True)
        for name, content in FILES.items():
            (folder / name).write_text(content)


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


@pytest.mark.parametrize("name", ["new", "deep/new", "empty", "link", "dangling", "disk"])
def test_a_new_or_empty_folder_is_filled(name):
    Path("empty").mkdir()
    Path("disk/lost+found").mkdir(parents=True)
    Path("link").symlink_to("empty")
    Path("dangling").symlink_to("later")
    with new_folder(Path(name)) as draft:
        build(draft)
    assert contents(name) == FILES
    assert Path("link").is_symlink()


def test_the_folder_itself_stays_as_a_mount_point_must(tmp_path):
    before = tmp_path.stat().st_ino
    with new_folder(Path()) as draft:
        assert draft.is_relative_to(tmp_path.resolve())
        build(draft)
    assert contents(".") == FILES
    assert tmp_path.stat().st_ino == before


@pytest.mark.parametrize("name", [".", "notes.txt"])
def test_anything_else_is_refused_before_the_work(name):
    Path("notes.txt").write_text("mine")
    with pytest.raises(PclError, match="not empty"), new_folder(Path(name)):
        pytest.fail("The work began.")
    assert contents(".") == {"notes.txt": "mine"}


def test_a_file_saved_meanwhile_stays():
    with new_folder(Path("out")) as draft:
        Path("out/notes.txt").write_text("mine")
        build(draft)
    assert contents("out") == FILES | {"notes.txt": "mine"}


def test_a_clash_of_names_loses_neither_side():
    def work():
        with new_folder(Path("out")) as draft:
            Path("out/README.md").write_text("mine")
            build(draft)

    with pytest.raises(PclError, match=r"README\.md was saved") as refusal:
        work()
    assert Path("out/README.md").read_text() == "mine"
    assert contents(str(refusal.value).split()[-1].removesuffix(".")) == FILES


@pytest.mark.parametrize("saved", [[], ["out/notes.txt"]])
def test_a_failure_leaves_only_what_the_user_saved(saved):
    def work():
        with new_folder(Path("out")) as draft:
            build(draft)
            for name in saved:
                Path(name).write_text("mine")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work()
    assert contents(".") == dict.fromkeys(saved, "mine")
    assert Path("out").exists() == bool(saved)
