"""What the commands print. A user's text is never taken for markup or for a terminal's control codes."""

import re
import sys
from collections.abc import Mapping, Sequence

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding)


def say(text: str, error: bool = False) -> None:
    print(printable(text), file=sys.stderr if error else sys.stdout, flush=True)


def show_table(rows: Sequence[Mapping[str, str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if rows:
        table = Table(*(Column(Text(name), overflow="fold") for name in rows[0]), box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row.values()))
        Console(width=None if sys.stdout.isatty() else 250).print(table)
