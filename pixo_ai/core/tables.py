"""Rows of results as CSV and LaTeX, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pixo_ai.core.files import replacing

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " ", "\r": " "}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def spreadsheet_text(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + value if isinstance(value, str) and FORMULA.match(value) else value


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str] | None = None) -> None:
    if columns is None:
        rows = list(rows)
        columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.writer(lines := io.StringIO())
    writer.writerow(columns)
    writer.writerows([spreadsheet_text(row.get(column)) for column in columns] for row in rows)
    text = lines.getvalue()
    with replacing(path) as temporary:
        # Excel reads UTF-8 only after a byte order mark, which some other readers take for a part of the first name.
        temporary.write_text(text, "utf-8" if text.isascii() else "utf-8-sig", newline="")


def latex_table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> str:
    def text(value: object) -> str:
        return "".join(LATEX.get(sign, sign) for sign in str(value))

    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(text, cells)) + r" \\"

    columns = "ll" + "r" * (len(header) - 2)
    lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering", rf"\caption{{{text(caption)}}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header), r"\midrule", *map(line, rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])
