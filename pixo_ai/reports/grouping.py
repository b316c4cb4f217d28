"""Which runs are seeds of one experiment, and what each such group is called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pixo_ai.harness.task import VALIDATION
from pixo_ai.reports.pages import short
from pixo_ai.reports.reporter import FinishedRun

INCIDENTAL = (
    "seed",
    "out",
    "resume",
    "workers",
    "ray",
    "threads",
    "checkpoint_seconds",
    "records",
    "decisions",
    "max_calls",
    "snapshots",
    "data.url",
)
HOW_MEASURED = ("games", "curve", "duplicate", "held_out", "baselines", "device", "precision")
EXPERIMENT, HASH, UNSET = "name", "hash of ", "unset"
Settings = dict[str, str]


@dataclass
class Group:
    """Runs that differ in nothing but their seed."""

    settings: Settings
    runs: list[FinishedRun]
    name: str = ""

    def validation(self, key: str) -> float | None:
        """The mean over its seeds of a trained policy's figure on `play_val`, if they all have one."""
        rows = [row for run in self.runs for row in run.results.get("splits", ()) if row["split"] == VALIDATION]
        return fmean(row[key] for row in rows) if len(rows) == len(self.runs) else None


def settings_of(run: FinishedRun) -> Settings:
    """All that its results depend on but the seed: its config, and the hashes of its inputs."""
    config = {key: as_text(value) for key, value in run.config.items() if key not in INCIDENTAL}
    return config | {HASH + name: as_text(value) for name, value in run.manifest["hashes"].items()}


def as_text(value: Any) -> str:
    """As an override is written."""
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def grouped(runs: Sequence[FinishedRun], scores: Callable[[FinishedRun], Any]) -> tuple[list[Group], list[str]]:
    """The named groups, and a caveat for each run that is not simply one more seed of its group."""
    groups: list[Group] = []
    caveats = []
    for run in runs:
        settings = settings_of(run)
        alike = [group for group in groups if group.settings == settings]
        twins = [other for group in alike for other in group.runs if other.config["seed"] == run.config["seed"]]
        if original := next((twin for twin in twins if scores(twin) == scores(run)), None):
            caveats.append(f"{run.name} repeats {original.name}, seed and results alike, so they are pooled as one.")
        elif twins:
            caveats.append(
                f"{run.name} has the settings and the seed of {twins[0].name}, but other results, so it stands apart. "
                "Something that the runs do not record has changed, perhaps between the other seeds too."
            )
            groups.append(Group(settings, [run]))
        elif alike:
            alike[0].runs.append(run)
        else:
            groups.append(Group(settings, [run]))
    name_groups(groups)
    for group in groups:
        if len({run.manifest.get("commit") for run in group.runs}) > 1:
            caveats.append(f"the seeds of {group.name} were run with different commits of pixo-ai.")
    return groups, caveats


def varying(groups: Sequence[Group]) -> list[str]:
    """The settings in which some groups differ. Those that say most to a reader come first, and hashes last."""
    keys = dict.fromkeys(key for group in groups for key in group.settings)
    varied = [key for key in keys if len({group.settings.get(key, UNSET) for group in groups}) > 1]
    return sorted(varied, key=lambda key: (key.startswith(HASH), key in HOW_MEASURED))


def split_by(groups: Sequence[Group], key: str) -> dict[str, list[Group]]:
    parts = defaultdict(list)
    for group in groups:
        parts[group.settings.get(key, UNSET)].append(group)
    return parts


def name_groups(groups: Sequence[Group]) -> None:
    """Each is named by its experiment, and by just enough settings to tell it from the others of that experiment."""
    experiments = split_by(groups, EXPERIMENT)
    for experiment, family in experiments.items():
        tell_apart(family, family, [experiment] if len(experiments) > 1 else [])
    seen: Counter[str] = Counter()
    for group in groups:
        name = group.name or group.settings.get(EXPERIMENT, UNSET)
        seen[name] += 1
        group.name = name if seen[name] == 1 else f"{name} ({seen[name]})"


def tell_apart(groups: Sequence[Group], family: Sequence[Group], words: list[str]) -> None:
    keys = varying(groups)
    if not keys:
        for group in groups:
            group.name = " ".join(words)
        return
    key = keys[0]
    # In an ablation, what most of the groups share goes without saying. Failing that, so does what was left unset.
    shared = (value for value, part in split_by(family, key).items() if len(part) > len(family) / 2)
    usual = None if key.startswith(HASH) else next(shared, as_text(None))
    for value, part in split_by(groups, key).items():
        tell_apart(part, family, words if value == usual else [*words, brief(key, value, varying(family))])


def brief(key: str, value: str, others: Sequence[str]) -> str:
    if key.startswith(HASH):
        return f"{short(key.removeprefix(HASH))} {value[:6]}"
    key = key.removesuffix(".name").removesuffix("._target_")
    last = key.rpartition(".")[2]
    is_clear = not any(other != key and other.rpartition(".")[2] == last for other in others)
    if value == as_text(None):
        value = "all" if key == "games" else UNSET
    return f"{last if is_clear else key}={short(value, 60 if value.startswith('[') else 24)}"
