"""What a report of several runs gives to `Run`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pixo_ai.harness.results import Row
from pixo_ai.harness.task import VALIDATION
from pixo_ai.reports.reporter import Figures, Reporter

MERGED = "report"  # the kind of its results
CURVES = "learning_curves"


def pooled_curves(rows: Sequence[Row], what: str, against: str = "step") -> Any:
    """The figure of a merged report's table `learning_curves`."""
    from pixo_ai.reports.score_plots import learning_curves

    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[row["group"]][row["run"]].append(row)
    keys = list(dict.fromkeys(key for row in rows for key in row if key.startswith(VALIDATION)))
    return learning_curves({name: list(runs.values()) for name, runs in groups.items()}, keys, what, against)


class MergedReporter(Reporter):
    """Its results hold its lead and all its tables, so the runs themselves may be gone."""

    files: Mapping[str, str] = {}

    def lead(self) -> str:
        return self.results["lead"]

    def caption(self) -> str:
        return "Several runs, merged."

    def tables(self) -> dict[str, list[Row]]:
        tables = {name: rows for name, rows in self.results.items() if isinstance(rows, list) and name != "caveats"}
        groups = self.results.get("groups", {})
        return tables | {"groups": [{"group": group, "run": run} for group, runs in groups.items() for run in runs]}

    def figures(self) -> Figures:
        rows = self.results.get(CURVES)
        return {CURVES: partial(pooled_curves, rows, f"Score on {VALIDATION}")} if rows else {}
