"""Write files whole or not at all."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory


def write_whole(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put every file on disk, then rename each into place in order. One that it replaces keeps its permissions."""
    with TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
        for name, content in files.items():
            staged = Path(staging, name)
            with staged.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if (folder / name).exists():
                staged.chmod((folder / name).stat().st_mode)
        for name in files:
            Path(staging, name).replace(folder / name)
