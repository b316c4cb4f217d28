"""Run the notebooks, and store their outputs: `python scripts/run_notebooks.py [NOTEBOOK ...]`.

Beside each picture goes a text of what it shows, so that a test can tell a stale one, whatever the fonts.
"""

import hashlib
import inspect
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from pixo_ai.core.paths import shipped

NOTEBOOKS = sorted(shipped("notebooks").glob("*.ipynb"))


def describe_plots() -> None:
    """This runs in the notebook's kernel. A plot's text has a line for each label, curve, set of bars and image."""
    import numpy as np
    from IPython import get_ipython
    from matplotlib.patches import Rectangle

    from pixo_ai.reports.style import Plot

    def picture_and_text(figure: Plot) -> tuple[bytes, dict[str, str]]:
        texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
        series: list[Any] = []
        for axes in figure.axes:
            ticks = (*axes.get_xticklabels(), *axes.get_yticklabels())
            texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
            texts += [tick for tick in ticks if any(map(str.isalpha, tick.get_text()))]
            series += [line.get_xydata() for line in axes.lines]
            series += [[(bar.get_width(), bar.get_height()) for bar in axes.patches if isinstance(bar, Rectangle)]]
            # A large image is a drawing, for which its mean darkness stands.
            images = [np.asarray(image.get_array()) for image in axes.images]
            series += [image if image.size < 1000 else [image.mean() / 255] for image in images]
        lines = [" ".join(text.get_text().split()) for text in texts]
        lines += [" ".join(f"{number:.4g}" for number in np.ravel(values).astype(float)) for values in series]
        return figure._repr_png_(), {"shows": "\n".join(filter(None, lines))}

    get_ipython().display_formatter.formatters["image/png"].for_type(Plot, picture_and_text)


def inputs_hash(notebook: Any) -> str:
    """Of a notebook's code, and of the embedded eyes, decks and agents."""
    digest = hashlib.sha256("\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code").encode())
    embedded = shipped("data/embedded")
    for path in sorted(embedded.rglob("*.safetensors"), key=Path.as_posix):
        digest.update(path.read_bytes())
    digest.update((embedded / "baselines.json").read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def executed(path: Path) -> Any:
    notebook = nbformat.read(path, 4)
    setup = f"from typing import Any\n{inspect.getsource(describe_plots)}\ndescribe_plots()"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup))
    with tempfile.TemporaryDirectory() as folder:
        options: dict[str, Any] = {"record_timing": False, "coalesce_streams": True}
        NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}, **options).execute()
    del notebook.cells[0]
    notebook.metadata.pop("widgets", None)
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        # Warnings and progress bars go to stderr, and name one machine's paths and times.
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for part in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            part.execution_count = count
    notebook.metadata["pixo_inputs"] = inputs_hash(notebook)
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        nbformat.write(executed(path), path)
        print(f"Ran {path}.")
