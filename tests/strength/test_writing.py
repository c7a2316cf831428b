import os

import pytest

from mixstrength.strength.writing import write_whole


def test_files_are_staged_in_their_own_folder_so_that_windows_gives_them_its_permissions(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.extend(path.is_file() for path in tmp_path.iterdir()))
    write_whole(tmp_path, {"a": b"1"})
    assert seen == [True]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"1"}


def test_a_failure_leaves_the_old_files_and_nothing_else(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(TypeError):
        write_whole(tmp_path, {"a": b"new", "b": None})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}
