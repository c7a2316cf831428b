"""`run.py`, where this machine cannot be the one in question."""

import os
import signal
import sys
from types import SimpleNamespace

import pytest

import run


def test_on_windows_ctrl_c_leaves_the_program_to_drain(monkeypatch):
    monkeypatch.setattr(run, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGINT, raising=False)
    drains = f"import os, sys, time; os.kill({os.getpid()}, {signal.SIGINT:d}); time.sleep(0.5); sys.exit(7)"
    before = signal.getsignal(signal.SIGINT)
    try:
        with pytest.raises((SystemExit, KeyboardInterrupt), match="7"):
            run.become(sys.executable, "-c", drains)
    finally:
        signal.signal(signal.SIGINT, before)


def test_serving_does_not_wait_on_a_wheel_of_pyarrow(monkeypatch, tmp_path, capsys):
    asked = []
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(run.subprocess, "call", lambda words, **_: "arrow" in words[-1] or "--requirement" in words)
    monkeypatch.setattr(run, "become", lambda *words: asked.append(words))
    run.main("serve")
    assert asked == [("mixstrength", "serve")]
    assert "Arrow files" in capsys.readouterr().err
