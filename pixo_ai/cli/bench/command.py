"""`pixo bench`."""

import json
import os
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from importlib import import_module

from pixo_ai.cli.terminal import show_table
from pixo_ai.core.errors import check_choice, check_number
from pixo_ai.core.progress import progress
from pixo_ai.runs.tasks import built_in_tasks

OWN = {"rendering": "drawings", "deck": "drawings", "training": "training", "hand": "hands", "scale": "drawings"}
HOMES = {name: module for task in built_in_tasks().values() for name, module in task.benchmarks.items()}
HOMES |= {name: f"pixo_ai.cli.bench.{module}" for name, module in OWN.items()}
ONLY_BY_NAME = ("scale",)  # it takes minutes


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def bench(options: Namespace) -> None:
    names = [
        check_choice("benchmark", name, HOMES)
        for name in options.names or HOMES
        if options.names or name not in ONLY_BY_NAME
    ]
    seconds = check_number("--seconds", options.seconds, 0, 600)
    figures = []
    with redirect_stdout(sys.stderr), progress("Measuring", len(names)) as advance:  # some peers print as they load
        for name in names:
            figures += getattr(import_module(HOMES[name]), name)(seconds)
            advance(1)
    if options.json:
        print(json.dumps({"cores": os.cpu_count(), "figures": figures}, indent=1))
        return
    show_table(
        [
            {
                "What": row["name"],
                "Ours": f"{number(row['ours'])} {row['unit']}",
                "Peer": row["peer"],
                "Peer's": number(row["peer_value"]),
                "Ratio": f"{row['ratio']:.2f}",
            }
            for row in figures
        ]
    )
