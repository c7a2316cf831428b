"""Tell a file's format from its content, and hand it to that format's reader. Each loads when it is first met."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from mixstrength.cancellation import Cancelled
from mixstrength.errors import MixstrengthError
from mixstrength.tables.files.grid import Dialect, Format, Grid, Limits, refusal

ARROW_FILE, ARROW_STREAM, ZIP = b"ARROW1", b"\xff\xff\xff\xff", b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _COMPOUND_FILE))


def read_grids(
    content: bytes, limits: Limits, sheet: str | None, score: Callable[[Sequence[str]], int], encoding: str | None
) -> tuple[list[Grid], Dialect]:
    """Every sheet of a workbook, or the one grid of a text file. Where `sheet` is named, others may come empty."""
    if not content or content.isspace():
        raise refusal("is empty")
    if not is_workbook(content):
        from mixstrength.tables.files.delimited import read_delimited

        grid, dialect = read_delimited(content, limits, score, encoding)
        return [grid], dialect
    with damage_refused():
        return _sheets(content, limits, sheet), Dialect("xlsx")


@contextmanager
def damage_refused() -> Iterator[None]:
    """For work on a workbook. Damage shows in the zip, the XML or the values, and as a panic in calamine."""
    try:
        yield
    except (MixstrengthError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise refusal(
            f"is not a readable Excel workbook ({type(error).__name__}): save it as .xlsx or CSV, without a password"
        ) from error


def _sheets(content: bytes, limits: Limits, sheet: str | None) -> list[Grid]:
    if content.startswith(_COMPOUND_FILE):
        from mixstrength.tables.files.xls import read_xls

        return list(read_xls(content, limits))
    import zipfile

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more of a member than the size stated here.
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            from mixstrength.tables.files.ods import read_ods

            return list(read_ods(archive, limits))
        from mixstrength.tables.files.xlsx import read_xlsx

        return list(read_xlsx(content, archive, limits, sheet))


def media_type_and_suffix(output: Format, dialect: Dialect) -> tuple[str, str]:
    if output == "xlsx":
        return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx"
    if output == "arrow":
        kind, suffix = ("stream", ".arrows") if dialect.stream else ("file", ".arrow")
        return f"application/vnd.apache.arrow.{kind}", suffix
    kind, suffix = ("tab-separated-values", ".tsv") if output == "tsv" else ("csv", ".csv")
    return f"text/{kind}; charset=utf-8", suffix
