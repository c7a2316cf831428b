"""The formulas of an .xls sheet as text. The file holds them as tokens in reverse Polish order ([MS-XLS] 2.5.198).

xlrd's own decompiler will not do: it drops brackets, so that A1-(B1+C1) becomes A1-B1+C1.
"""

from io import BytesIO
from struct import calcsize, unpack, unpack_from
from typing import Any

from xlrd.formula import func_defs, get_externsheet_local_range

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import column_letters

_FORMULA, _SHARED_FORMULA, _BEGIN, _END = 0x006, 0x4BC, 0x809, 0x00A
_BIFF8, _SHARES, _BY_NAME = 80, b"\x01", 255
_BINARY = dict(enumerate(("+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"), 0x03))
_UNARY = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_CONSTANTS = {0x1D: "<?", 0x1E: "<H", 0x1F: "<d"}
# Whether each names a sheet, and how many corners it has.
_REFERENCES = {0x24: (0, 1), 0x25: (0, 2), 0x2C: (0, 1), 0x2D: (0, 2), 0x3A: (1, 1), 0x3B: (1, 2)}
_NEWER_FUNCTIONS = {f"_xlfn.{name}": name for name in ("IFERROR", "SUMIFS", "COUNTIFS", "AVERAGEIF", "AVERAGEIFS")}
_Place = tuple[int, int]


def formulas_of(book: Any, sheet_number: int) -> dict[_Place, str]:
    """By row and column. One with a defined name, an array or a link to another file is empty."""
    if book.biff_version < _BIFF8:
        return {}
    own, shared = dict[_Place, bytes](), dict[tuple[int, ...], bytes]()
    place, depth, at = (0, 0), 1, book._sh_abs_posn[sheet_number]
    at += 4 + unpack_from("<H", book.mem, at + 2)[0]
    while depth:  # a chart is a stream of records within its sheet's
        kind, size = unpack_from("<HH", book.mem, at)
        record = book.mem[at + 4 : (at := at + 4 + size)]
        depth += (kind == _BEGIN) - (kind == _END)
        if kind == _FORMULA:
            own[place := unpack_from("<HH", record)] = record[22 : 22 + unpack_from("<H", record, 20)[0]]
        elif kind == _SHARED_FORMULA:
            shared[place] = record[10 : 10 + unpack_from("<H", record, 8)[0]]
    formulas = {}
    for place, tokens in own.items():
        checkpoint()
        try:
            is_shared = tokens.startswith(_SHARES)
            tokens = shared[unpack_from("<HH", tokens, 1)] if is_shared else tokens
            formulas[place] = "=" + _text(book, tokens, place if is_shared else (0, 0))
        except (LookupError, ValueError):
            formulas[place] = ""
    return formulas


def _text(book: Any, tokens: bytes, origin: _Place) -> str:
    """Relative references count from `origin`."""
    stream, stack = BytesIO(tokens), list[str]()

    def take(layout: str) -> Any:
        return unpack(layout, stream.read(calcsize(layout)))

    def call(count: int, function: int) -> None:
        arguments = [stack.pop() for _ in range(count)][::-1]
        name = arguments.pop(0) if function == _BY_NAME else func_defs[function][0]
        stack.append(f"{name}({','.join(arguments)})")

    while byte := stream.read(1):
        token = byte[0] if byte[0] < 0x20 else byte[0] & 0x1F | 0x20  # the higher bits say how an operand is used
        if token in _BINARY:
            stack.append(stack.pop(-2) + _BINARY[token] + stack.pop())
        elif token in _UNARY:
            stack.append(_UNARY[token].format(stack.pop()))
        elif token in _CONSTANTS:
            stack.append(repr(*take(_CONSTANTS[token])).upper())
        elif token == 0x16:  # an argument left out
            stack.append("")
        elif token == 0x17:  # text
            length, wide = take("<B?")
            text = stream.read(length << wide).decode("utf-16-le" if wide else "latin-1")
            stack.append('"' + text.replace('"', '""') + '"')
        elif token == 0x19:  # a hint for the calculation, but for SUM of one argument
            kind, count = take("<BH")
            stream.read(2 * count + 2 if kind & 0x04 else 0)
            if kind & 0x10:
                stack.append(f"SUM({stack.pop()})")
        elif token == 0x21:  # a function with a fixed number of arguments
            (function,) = take("<H")
            call(func_defs[function][1], function)
        elif token == 0x22:
            call(*take("<BH"))
        elif token == 0x23:  # a name
            stack.append(_NEWER_FUNCTIONS[book.name_obj_list[take("<I")[0] - 1].name])
        else:
            on_sheet, corners = _REFERENCES[token]
            sheet = _sheet(book, *take("<H")) if on_sheet else ""
            rows, columns = take(f"<{corners}H"), take(f"<{corners}H")
            stack.append(sheet + ":".join(_address(*corner, origin) for corner in zip(rows, columns, strict=True)))
    (formula,) = stack
    return formula


def _sheet(book: Any, link: int) -> str:
    first, last = get_externsheet_local_range(book, link)
    if not 0 <= first == last:
        raise LookupError(link)
    return "'{}'!".format(book.sheet_names()[first].replace("'", "''"))


def _address(row: int, column: int, origin: _Place) -> str:
    """The column's two highest bits say which of the two is relative."""
    letters = column_letters((column + origin[1]) % 256) if column & 0x4000 else "$" + column_letters(column % 256)
    return letters + (str((row + origin[0]) % 65536 + 1) if column & 0x8000 else f"${row + 1}")
