"""A file is replaced whole or not at all, and stays open to the same people."""

import os
import stat
from unittest.mock import Mock

import pytest

from pcl_detect.core.files import ChangedMeanwhileError, whole


@pytest.fixture
def target(tmp_path):
    (file := tmp_path / "labels.csv").write_text("old")
    return file


def replace(target, meanwhile=lambda: None):
    with whole(target) as draft:
        draft.write_text("new")
        meanwhile()


def everything(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_failure_leaves_the_file_and_nothing_else(target):
    with pytest.raises(KeyboardInterrupt):
        replace(target, Mock(side_effect=KeyboardInterrupt))
    assert everything(target.parent) == {"labels.csv": "old"}


def test_where_nothing_is_built_the_file_stays(target):
    with whole(target):
        pass
    assert everything(target.parent) == {"labels.csv": "old"}


@pytest.mark.parametrize("existed", [True, False])
def test_a_file_saved_meanwhile_stays(target, existed):
    if not existed:
        target.unlink()
    with pytest.raises(ChangedMeanwhileError):
        replace(target, lambda: target.write_text("by hand"))
    assert everything(target.parent) == {"labels.csv": "by hand"}


def test_a_folders_files_are_synced_before_it_is_put_in_place(tmp_path, monkeypatch):
    placed = []
    monkeypatch.setattr(os, "fsync", lambda _: placed.append((tmp_path / "run").exists()))
    with whole(tmp_path / "run") as folder:
        (folder / "inner").mkdir(parents=True)
        for name in ("weights", "inner/logits"):
            (folder / name).write_text("1")
    assert placed == [False, False]


def test_a_private_file_stays_private(target):
    target.chmod(0o600)
    replace(target)
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_the_group_and_mode_stay_though_the_owner_cannot(target, monkeypatch):
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user is in only one group")
    os.chown(target, -1, team := min(groups))
    target.chmod(0o660)

    def as_a_member(path, owner, group, chown=os.chown):
        if owner != -1:
            raise PermissionError
        chown(path, owner, group)

    monkeypatch.setattr(os, "chown", as_a_member)
    replace(target)
    status = target.stat()
    assert (target.read_text(), status.st_gid, stat.S_IMODE(status.st_mode)) == ("new", team, 0o660)


def test_a_file_is_written_where_modes_and_owners_are_refused(target, monkeypatch):
    for call in ("chmod", "chown"):
        monkeypatch.setattr(os, call, Mock(side_effect=PermissionError))
    replace(target)
    assert everything(target.parent) == {"labels.csv": "new"}
