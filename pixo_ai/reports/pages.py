"""Self-contained HTML. Every value is escaped, so a word or a name stays text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import jinja2

from pixo_ai.core.files import write_atomically

TEMPLATES = Path(__file__).with_name("templates")
Cells = dict[str, str]


@dataclass
class Section:
    title: str
    text: str = ""
    table: Sequence[Cells] = ()
    figures: Sequence[Any] = ()
    is_printed: bool = False  # whether `pixo report` shows its table in the terminal


@dataclass
class Report:
    title: str
    lead: str
    sections: list[Section]
    caveats: Sequence[str] = ()
    recipe: list[str] = field(default_factory=list)

    def write(self, path: Path) -> None:
        """A figure with nothing in it is left out, and so is a section that had only such."""
        from pixo_ai.reports.style import as_address, is_empty

        sections = []
        for section in self.sections:
            figures = [figure for figure in section.figures if not is_empty(figure)]
            if figures or section.table or not section.figures:
                sections.append(replace(section, figures=figures))
        page = fill_template("report.html", report=replace(self, sections=sections), as_address=as_address)
        write_atomically(path, page.encode(errors="replace"))


def fill_template(name: str, folder: Path = TEMPLATES, **values: Any) -> str:
    """A template of `folder`, which may include the shared ones."""
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader([folder, TEMPLATES]), autoescape=True)
    return environment.get_template(name).render(**values)


def short(name: str, most: int = 34) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else "…" + name[1 - most :]
