"""Add to the reference scores in `data/embedded/scores.json`, and write the leaderboards of the docs from them.

    python scripts/suite_scores.py board-v1 --built-in                      # all our agents
    python scripts/suite_scores.py board-v1 champion league=runs/a,runs/b   # an agent, and a method's runs or sweeps
    python scripts/suite_scores.py                                          # only the leaderboards

Rows of other names stay as they are, and the file is written after each.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from typing import Any

import pixo_ai
from pixo_ai.core.files import write_atomically
from pixo_ai.core.models import all_models
from pixo_ai.core.paths import shipped
from pixo_ai.harness.suites import ranked
from pixo_ai.reports.leaderboard import COLUMNS, REFERENCE_DIGITS, marked, standing_cells, with_ranks
from pixo_ai.runs.compose import compose_config
from pixo_ai.runs.scoring import REFERENCES, read_references
from pixo_ai.tasks.board.agents.loading import AGENTS
from pixo_ai.tasks.reveal.agents.loading import BASELINES, PRETRAINED

OLDER = [model.full_name for model in all_models() if model.kind == "policy" and not model.is_newest]
BUILT_IN = {"board": [*AGENTS, *OLDER], "reveal": [*BASELINES, PRETRAINED]}
FEWER_GAMES = {"search": 240}  # it is hundreds of times slower
PAGES = (shipped("README.md"), shipped("docs/benchmark.md"))
TABLE = re.compile(r"(<!-- leaderboard: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rounded(value: Any) -> Any:
    return round(value, REFERENCE_DIGITS) if isinstance(value, float) else value


def add(suite: str, name: str, agent: Any, workers: int) -> None:
    games = FEWER_GAMES.get(name)
    with tempfile.TemporaryDirectory() as folder:
        run = pixo_ai.score({name: agent}, suite, workers=workers, games=games, out=Path(folder, "run"))
        print(run.reporter.lead(), flush=True)
    results = run.results
    (score,) = results["scores"]
    row = {key: rounded(score[key]) for key in (*COLUMNS, "reason")}
    row["scenarios"] = [rounded(one["score"]) for one in results["scenarios"]]
    row["each_seed"] = [rounded(one["score"]) for one in results["seeds"]]
    references = read_references()
    known = references.setdefault(results["suite"]["name"], {"hash": results["suite"]["hash"], "scores": []})
    known["scores"] = ranked([row, *(other for other in known["scores"] if other["agent"] != name)])
    text = json.dumps(references, indent=1)
    write_atomically(REFERENCES, re.sub(r"\n {4,}|\n {3}(?=})", " ", text) + "\n")  # a row a line


def leaderboard(suite: str) -> str:
    """As a Markdown table."""
    known = read_references().get(suite, {"scores": []})
    rows = [row for row in with_ranks(known["scores"], known["scores"]) if row["score"] is not None]
    if not rows:
        return ""
    cells = [standing_cells(row) | {"Agent": marked(row, f"`{row['agent']}`")} for row in rows]
    columns = [column for column in cells[0] if any(row[column] for row in cells)]
    lines = [columns, ["---"] * len(columns), *([row[column] for column in columns] for row in cells)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_leaderboards(text: str) -> str:
    return TABLE.sub(lambda found: f"{found[1]}\n{leaderboard(found[2])}\n{found[3]}", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", nargs="?")
    parser.add_argument("agents", nargs="*", metavar="AGENT or METHOD=FOLDER,...")
    parser.add_argument("--built-in", action="store_true", help="score every agent of ours for the suite's task")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_intermixed_args()
    if options.built_in:
        options.agents += BUILT_IN[compose_config("score", [f"suite={options.suite}"])["suite"]["task"]]
    for text in options.agents:
        name, is_method, folders = text.partition("=")
        add(options.suite, name, folders.split(",") if is_method else name, options.workers)
    for page in PAGES:
        page.write_text(with_leaderboards(page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
