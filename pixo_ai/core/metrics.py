"""Learning curves: `metrics.csv`, and TensorBoard's events where it is installed."""

import csv
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.tables import write_csv
from pixo_ai.core.text import read_text

METRICS = "metrics.csv"


class Metrics:
    """Its rows go into each checkpoint, so that a resumed run neither loses nor repeats one."""

    def __init__(self, folder: Path, rows: list[dict[str, float]], step: int) -> None:
        self.path = folder / METRICS
        self.rows = rows
        self.board: Any = None
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self.board = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1 if step else None)

    def add(self, step: int, **values: float) -> None:
        self.rows.append({"step": step, **{name: float(f"{value:.6g}") for name, value in values.items()}})
        self._write()
        if self.board:
            for name, value in values.items():
                self.board.add_scalar(name, value, step)

    def _write(self) -> bool:
        """Windows refuses to replace a file that is open, as in Excel. The next row brings all that it has missed."""
        try:
            write_csv(self.path, self.rows)
        except PermissionError:
            return False
        return True

    def close(self) -> None:
        if self.rows and not self._write():
            notify(f"{self.path} lacks the last rows, since it cannot be written. Close it, and give resume= once.")
        if self.board:
            self.board.close()


def read_metrics(folder: Path) -> list[dict[str, float]]:
    path = folder / METRICS
    try:
        rows = list(csv.DictReader(filter(str.strip, read_text(path).splitlines())))
        return [
            {"step": float(row["step"])} | {name: float(cell) for name, cell in row.items() if cell} for row in rows
        ]
    except (ValueError, TypeError, KeyError, csv.Error):
        raise PixoError(f"{path} is damaged. It must be comma-separated numbers, with a step column.") from None
