"""A folder with a table of results for each plant. Every call looks at the file, so no answer is from an old one."""

import logging
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from threading import Lock

from mixstrength.cancellation import about_to_wait, cancelled_by, checkpoint
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.limits import MAX_BATCH_BYTES, MAX_PLANT_TESTS
from mixstrength.schemas.plants import LeftOut, NamedPlant

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".arrow", ".feather")
_NOT_TABLES = (".", "~$")  # hidden files, and the locks of office programs
_MOST_LEFT_OUT, _MOST_NAMES, _MOST_READS = 100, 10, 5
_BAD = "bad_plant_table"
_FINE_TICK_S, _COARSE_TICK_S = 0.05, 2.5  # of a file system's clock: some keep only every other second

_Stamp = tuple[int, int, int, int]

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Table:
    """`stamp` is None where the file must be looked at again whatever its stamp."""

    stamp: _Stamp | None
    digest: bytes
    plant: NamedPlant
    history: History | None = None


class PlantFolder:
    """From a plant's name to its results. A name is looked up among the files found, and never joined to a path."""

    def __init__(self, folder: Path, family: str) -> None:
        if not folder.is_dir():
            raise InvalidInputError.at("plants", f"{folder} is not a folder", "not_found")
        self._folder, self._family, self._reading = str(folder.absolute()), family, Lock()
        self._listed: tuple[_Stamp | None, dict[str, list[Path]]] = None, {}
        self._tables: dict[str, _Table] = {}

    def __call__(self, name: str) -> History:
        files = self._files()
        if name not in files:
            names = ", ".join(sorted(files)[:_MOST_NAMES]) + (" and more" if len(files) > _MOST_NAMES else "")
            raise InvalidInputError.at("plant", f"is not one of the plants here: {names or 'none'}", "unknown_plant")
        table = self._table(name, files[name])
        if table.history is None:
            raise InvalidInputError(table.plant.errors)
        return table.history

    def listing(self, model_for: Callable[[dict[str, str]], object]) -> list[NamedPlant]:
        """Each plant is tried with `model_for`, since a table may be read and still be of no use to the model."""
        plants = []
        for name, paths in sorted(self._files().items()):
            checkpoint()
            plant = self._table(name, paths).plant
            try:
                if plant.state == "ready":
                    model_for({"plant": name, "specimen": plant.specimen or "cylinder"})
            except InvalidInputError as refusal:
                plant = plant.model_copy(update={"state": "bad", "errors": refusal.errors})
            plants.append(plant)
        return plants

    def _files(self) -> dict[str, list[Path]]:
        stamp, files = self._listed
        if stamp is None or stamp != _stamp(self._folder):
            about_to_wait()
            stamp, files = _settled(_stamp(self._folder)), defaultdict(list)
            try:
                for path in sorted(Path(self._folder).iterdir()):
                    if path.suffix.lower() in _SUFFIXES and not path.name.startswith(_NOT_TABLES) and not path.is_dir():
                        files[_printable(path.stem)].append(path)
            except OSError as error:
                raise InvalidInputError.at("plant", f"the folder cannot be read: {error.strerror}", _BAD) from None
            self._listed = stamp, files
            for gone in self._tables.copy().keys() - files.keys():
                self._tables.pop(gone, None)
        return files

    def _table(self, name: str, paths: list[Path]) -> _Table:
        if len(paths) > 1:
            names = " and ".join(_printable(path.name) for path in paths)
            return _bad(name, FieldError(field="plant", code=_BAD, message=f"{names} both have this name: keep one"))
        if table := self._unchanged(name, paths[0]):
            return table
        about_to_wait()
        with self._reading, cancelled_by(None):
            table = self._tables[name] = self._unchanged(name, paths[0]) or self._read(name, paths[0])
        return table

    def _unchanged(self, name: str, path: Path) -> _Table | None:
        table = self._tables.get(name)
        return table if table and table.stamp and table.stamp == _stamp(path) else None

    def _read(self, name: str, path: Path) -> _Table:
        before = self._tables.get(name)
        try:
            stamp, modified, content = _whole_file(path)
        except OSError as error:
            message = f"{_printable(path.name)} cannot be read: {error.strerror or error}"
            table = _bad(name, FieldError(field="plant", code=_BAD, message=message))
        else:
            digest = sha256(content).digest()
            table = before if before and before.digest == digest else self._parsed(name, content)
            table = _Table(stamp, digest, table.plant.model_copy(update={"modified": modified}), table.history)
        if not before or (before.digest, before.plant.errors) != (table.digest, table.plant.errors):
            _report(table)
        return table

    def _parsed(self, name: str, content: bytes) -> _Table:
        from mixstrength.tables import Limits, read_plant_tests

        try:
            read = read_plant_tests(content, family=self._family, limits=Limits(MAX_PLANT_TESTS, 4 * MAX_BATCH_BYTES))
        except InvalidInputError as refusal:
            return _bad(name, unusable(refusal))
        lost = [each for each in read.left_out if each.may_be_result]
        shown = [*lost, *(each for each in read.left_out if not each.may_be_result)][:_MOST_LEFT_OUT]
        plant = NamedPlant(
            name=name,
            state="ready",
            tests=len(read.history),
            specimen=read.specimen,
            notes=read.notes,
            left_out=[LeftOut(**each._asdict()) for each in shown],
            left_out_count=len(read.left_out),
        )
        return _Table(None, b"", plant, read.history)


def unusable(refusal: InvalidInputError, history: History | None = None) -> FieldError:
    """A fault of a plant's table, for a caller who sent only its name."""
    message = re.sub(r"^(table|plant_tests): ", "", str(refusal))
    if history and (lines := history.lines):
        message = re.sub(r"plant_tests\.(\d+)\.", lambda test: f"line {lines[int(test[1])]}, ", message)
    if refusal.details:  # a question, which a request cannot answer for the server's file
        message += ". A named plant is answered in its file: head a column with that field, or remove the text"
    return FieldError(field="plant", code=_BAD, message=f"its table cannot be used: {message}")


def _bad(name: str, error: FieldError) -> _Table:
    return _Table(None, b"", NamedPlant(name=name, state="bad", errors=[error]))


def _report(table: _Table) -> None:
    """Logs are often read by more people than results are, so they quote no cell."""
    if table.history is None:
        _logger.warning("Plant %s has a table that cannot be used; the list of plants says why", table.plant.name)
    else:
        level = logging.WARNING if table.history.left_out else logging.INFO
        message = "Plant %s has %d results, and %d more that could not be read"
        _logger.log(level, message, table.plant.name, len(table.history), len(table.history.left_out))


def _whole_file(path: Path) -> tuple[_Stamp | None, datetime, bytes]:
    """Half of a CSV file is a CSV file too, so one that has just changed is read only once it stands still."""
    for _ in range(_MOST_READS):
        status, before = path.stat(), _stamp(path)
        if not path.is_file() or status.st_size > MAX_BATCH_BYTES:
            raise OSError(f"it must be a file of at most {MAX_BATCH_BYTES >> 20} MB")
        settled, content = _settled(before), path.read_bytes()
        time.sleep(0 if settled else _FINE_TICK_S)
        if _stamp(path) == before:
            return settled, datetime.fromtimestamp(status.st_mtime, UTC), content
    raise OSError("it is still being written")


def _stamp(path: str | Path) -> _Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (quicker, and this is done for every request)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _settled(stamp: _Stamp | None) -> _Stamp | None:
    """None so soon after a change that another could leave the same stamp."""
    times_ns = stamp[:2] if stamp else ()
    recent = (abs(time.time() - ns / 1e9) < (_FINE_TICK_S if ns % 10**9 else _COARSE_TICK_S) for ns in times_ns)
    return None if any(recent) else stamp


def _printable(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="replace").decode()
