"""Write files whole or not at all."""

import os
from collections.abc import Mapping
from pathlib import Path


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
