"""Write files whole or not at all."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def _stops_as_exits() -> Iterator[None]:
    """A signal that would end the process on the spot raises `SystemExit`, so that `finally` clauses run."""
    is_main = threading.current_thread() is threading.main_thread()  # no other may set a handler
    unhandled = [stop for stop in _STOPS if is_main and signal.getsignal(stop) is signal.SIG_DFL]
    for stop in unhandled:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in unhandled:
            signal.signal(stop, signal.SIG_DFL)


@_stops_as_exits()
def write_whole(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put every file on disk, then rename each into place in order. One that it replaces keeps its permissions.

    They are staged in `folder` itself: on Windows, a file keeps the permissions of the folder that it was made in.
    """
    staged = {name: folder / f".writing-{os.urandom(8).hex()}" for name in files}
    try:
        for name, content in files.items():
            with staged[name].open("xb") as file:
                if (folder / name).exists():  # before it holds anything that others must not read
                    staged[name].chmod((folder / name).stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for name, path in staged.items():
            path.replace(folder / name)
    finally:
        for path in staged.values():
            if path.exists():
                path.unlink()
