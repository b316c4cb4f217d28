"""`pixo score`: agents on a suite, in their places among the reference scores."""

import json

from pixo_ai.core.errors import PixoError, notify
from pixo_ai.core.paths import shipped
from pixo_ai.harness.evaluator import Schedule, evaluate
from pixo_ai.harness.results import SCORE, Row
from pixo_ai.harness.suites import SuiteEvaluation, hashes_of
from pixo_ai.runs.comparing import UNFINISHED
from pixo_ai.runs.job import Job
from pixo_ai.runs.methods import Methods
from pixo_ai.runs.run import Run
from pixo_ai.runs.suites import Suite, scenarios_of

REFERENCES = shipped("data/embedded/scores.json")


def read_references() -> dict[str, Row]:
    """For each of our suites and twins: its `hash`, and the `scores` of our agents and methods."""
    return json.loads(REFERENCES.read_text(encoding="utf-8"))


def _references_of(suite: Suite, name: str) -> list[Row]:
    known = read_references().get(name)
    if known and known["hash"] != suite.hash:
        raise PixoError(f"{name} is frozen, and this suite differs from it. Give yours another name, by suite.name=.")
    return known["scores"] if known else []


def work(job: Job) -> Run:
    config = job.config
    suite = Suite.of(config["suite"])
    split = config["data"]["split"]
    name = suite.name_on(split)
    references = _references_of(suite, name)
    schedule = Schedule(**{key: config[key] for key in ("games", "seed", "workers", "ray", "max_calls")})
    if config["agents"] is None and not suite.baseline:
        raise PixoError("there is no agent to score. Give some, as in agents=[random].")
    scenarios, rosters = scenarios_of(job, suite)
    methods = Methods(rosters, suite.specialists)
    agents = suite.baseline if config["agents"] is None else job.agents("agents")
    evaluation = SuiteEvaluation(scenarios, methods.contenders(agents), schedule)
    known = evaluation.introduction
    known.note(*methods.caveats)
    if config["games"] not in (None, suite.games) or config["seed"]:
        known.note(f"these are not the games of {name} itself. Leave games= and seed= out for a score to cite.")
    about = {
        "name": name,
        "task": suite.task,
        "split": split,
        "hash": suite.hash,
        "baseline": suite.baseline,
        "scenarios": {scenario.name: suite.scenarios[scenario.name] for scenario in scenarios},
        "in_play": hashes_of([scenario.usual for scenario in scenarios]),
    }
    with job.opened({"suite": suite.hash} | known.hashes, known.parts) as folder:
        scores = evaluate(evaluation, folder / UNFINISHED)
        scores.write(folder)
        results = scores.results()
        for row in results["scores"]:
            if row["reason"]:
                notify(f"{row['agent']} gets no total, since {row['reason']}")
        results["scores"] = [{"agent": row["agent"], "suite": name} | row for row in results["scores"]]
        return job.finish({"kind": SCORE, "task": None, "suite": about, "references": references} | results)
