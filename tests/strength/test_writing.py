import os
import signal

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


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_stop_leaves_the_old_files_and_nothing_else(tmp_path, monkeypatch, stop):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(stop))
    before = signal.signal(stop, signal.SIG_DFL)
    with pytest.raises(SystemExit, match=str(128 + stop)):
        write_whole(tmp_path, {"a": b"new"})
    assert signal.signal(stop, before) is signal.SIG_DFL
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}
