"""Markdown tables, which read as well in a terminal as in a document."""

import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return tabulate(rows, header, tablefmt="github", disable_numparse=True)


def with_tables(page: str, command: str, sections: Sequence[str]) -> str:
    """`page`, with the table under each `<!-- COMMAND: Heading -->` replaced by the first under that heading."""
    for place, section in enumerate(sections):
        if section.startswith("### "):
            new = next(each for each in sections[place:] if each.startswith("|"))
            marker = f"<!-- {command}: {section.removeprefix('### ')} -->"
            page = re.sub(rf"{re.escape(marker)}\n*(?:\|.*\n)*\n*", f"{marker}\n\n{new}\n\n".replace("\\", r"\\"), page)
    return page.rstrip() + "\n"
