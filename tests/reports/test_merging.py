import pytest

from pixo_ai.core.run_folders import read_results
from pixo_ai.harness.statistics import across_seeds
from pixo_ai.reports.grouping import grouped
from pixo_ai.reports.reporter import FinishedRun
from pixo_ai.runs.reporting import merge_runs
from pixo_ai.tasks.board.tournament.results import TRUNCATED
from tests.release.pins import FIRST, stored_by

CONFIG = {"name": "ppo", "players": 4, "ppo.entropy": 0.01, "ppo.lookahead": True, "ppo.width": 64, "data.path": None}


def run_of(seed=0, wins=None, hashes=None, truncated=0, config=None):
    """A training if one of its agents is `policy`, or else a tournament."""
    wins = wins or {("policy", "greedy"): 0.3 + seed / 100}
    matches = [
        {"agent": agent, "field": field, "win_rate": rate, "low": max(rate - 0.02, 0), "high": rate + 0.02}
        | {"players": 4, "split": "play_val", "games": 2000, "truncated": truncated}
        | {"privileged": [agent] if agent == "oracle" else []}
        for (agent, field), rate in wins.items()
    ]
    agents = {name: {"privileged": name == "oracle"} for pair in wins for name in pair}
    results = {"matches": matches, "agents": agents, "caveats": []} | {"task": "board"}
    results["kind"] = "training" if "policy" in agents else "comparison"
    curve = [{"step": step, "cpu_seconds": step / 2, "play_val_win_rate": (step + seed) / 100} for step in (1, 20)]
    config, manifest = CONFIG | {"seed": seed} | (config or {}), {"hashes": {"deck": "d"} | (hashes or {})}
    return FinishedRun(f"run {seed} {wins} {config} {hashes}", config, manifest, results, curve)


def names(*configs):
    return [group.name for group in grouped([run_of(config=config) for config in configs], id)[0]]


def test_seeds_are_pooled_by_run_and_not_by_match():
    scores = [[0.3, 0.2], [0.4, 0.31], [0.35, 0.25]]
    runs = [run_of(seed, {("policy", "a"): a, ("policy", "b"): b}) for seed, (a, b) in enumerate(scores)]
    first, _, overall = merge_runs(runs).results["pooled"]
    assert (first["mean"], first["low"], first["high"]) == across_seeds([0.3, 0.4, 0.35])
    assert (overall["field"], overall["mean"], overall["low"], overall["high"]) == (
        "all its fields",
        *across_seeds(scores),
    )


def test_seeds_that_agree_do_not_pass_for_certainty():
    (row,) = merge_runs([run_of(seed, {("random", "oracle"): 0.0}) for seed in range(3)]).results["pooled"]
    assert (row["low"], row["high"]) == pytest.approx((0, 0.02))


@pytest.mark.parametrize("seeds", [(0, 0), (0, 1)])
def test_runs_of_an_edited_agent_stand_side_by_side(seeds):
    runs = [
        run_of(seed, {("my:Agent", "greedy"): rate}, {"source (my:Agent)": source})
        for seed, rate, source in zip(seeds, (0.01, 0.45), ("aaaaaaaaaa", "bbbbbbbbbb"), strict=True)
    ]
    assert [(row["group"], row["mean"]) for row in merge_runs(runs).results["pooled"]] == [
        ("source (my:Agent) aaaaaa", 0.01),
        ("source (my:Agent) bbbbbb", 0.45),
    ]


def test_one_seed_with_two_results_loses_neither_and_an_unhashed_source_is_warned_of():
    runs = [run_of(seed, {("my:Agent", "greedy"): rate}) for seed, rate in ((0, 0.01), (1, 0.02), (0, 0.45))]
    merged = merge_runs(runs)
    results, caveats = merged.results | {"lead": merged.lead}, merged.caveats
    assert [(row["group"], row["mean"]) for row in results["pooled"]] == [("ppo", 0.015), ("ppo (2)", 0.45)]
    assert f"{runs[2].name} has the settings and the seed of {runs[0].name}" in caveats[0]
    assert "no hash of the source of my:Agent" in caveats[-1]


def test_a_key_that_only_one_run_has_sets_it_apart():
    assert names({}, {"parts.mine.early": 0.1}) == ["early=unset", "early=0.1"]


def test_a_group_is_named_by_just_what_sets_it_apart():
    league = {"name": "league", "ppo.entropy": 0.05, "ppo.width": 32}
    assert names({}, league) == ["ppo", "league"]
    assert names({}, league, league | {"ppo.width": 16}) == ["ppo", "league width=32", "league width=16"]
    assert names({}, {"ppo.entropy": 0.1}, {"ppo.lookahead": False}, {"ppo.width": 8}) == [
        "ppo",
        "entropy=0.1",
        "lookahead=false",
        "width=8",
    ]
    grid = [{"players": players, "ppo.width": width} for players in (3, 4) for width in (8, 16)]
    assert names(*grid) == ["players=3 width=8", "players=3 width=16", "players=4 width=8", "players=4 width=16"]
    assert len(set(names(*({"data.path": f"/{start}/{'x' * 40}"} for start in "ab")))) == 2


def test_tables_and_legends_use_the_same_names():
    runs = [run_of(seed, config={"ppo.width": width}) for width in (8, 16) for seed in range(3)]
    _, over_seeds, apart, each = merge_runs(runs).sections
    assert [cells["Group"] for cells in over_seeds.table] == ["width=8", "width=16"]
    assert {cells["Group"] for cells in each.table} == {"width=8", "width=16"}
    assert apart.table == [{"Setting": "ppo.width", "width=8": "8", "width=16": "16"}]
    assert [figure.axes[0].get_xlabel() for figure in over_seeds.figures] == ["Steps", "CPU seconds"]
    for figure in over_seeds.figures:
        assert [text.get_text() for text in figure.legends[0].texts] == ["width=8", "width=16"]


def test_the_lead_is_the_best_policy_and_neither_the_first_row_nor_a_baseline():
    runs = [
        run_of(
            seed,
            {("tactician", "greedy"): 0.45, ("policy", "greedy"): rate + seed / 100},
            config={"ppo.width": width},
        )
        for width, rate in ((8, 0.2), (16, 0.3))
        for seed in range(3)
    ]
    lead = merge_runs(runs).lead
    assert lead.startswith("In width=16, policy wins 31.0% (28.5 to 33.5) against 3")
    assert (
        "the best of 2 groups. It is ahead of the runner-up, policy in width=8, which wins 21.0% (18.5 to 23.5)" in lead
    )
    assert lead.endswith("the gap is +10.0 points (+6.5 to +13.5).")


def test_a_tournaments_lead_is_the_mean_of_the_best_honest_agent():
    rates = {"random": (0.02, 0.01), "oracle": (0.97, 0.9), "mine": (0.9, 0.4)}
    wins = {(agent, field): rate for agent, own in rates.items() for field, rate in zip("ab", own, strict=True)}
    merged = merge_runs([run_of(0, wins, truncated=3)])
    results, caveats = merged.results | {"lead": merged.lead}, merged.caveats
    assert "mine wins 65.0% (63.0 to 67.0) on average over 2 fields" in results["lead"]
    assert "6 of its 4,000 games were truncated" in results["lead"]
    assert caveats == [TRUNCATED]


def on_play_test(run, validation=None):
    """The same run, reported on play_test, and with its figure on play_val if it has one."""
    for row in run.results["matches"]:
        row["split"] = "play_test"
    if validation is not None:
        run.results["splits"] = [
            {"split": "play_train", "win_rate": 0.9},
            {"split": "play_val", "win_rate": validation},
        ]
    return run


def test_a_group_is_chosen_on_play_val_and_reported_on_play_test():
    runs = [
        on_play_test(run_of(seed, {("policy", "greedy"): test + seed / 100}, config={"ppo.width": width}), validation)
        for width, validation, test in ((8, 0.3, 0.4), (16, 0.35, 0.3), (32, 0.2, 0.35))
        for seed in range(3)
    ]
    lead = merge_runs(runs).lead
    assert lead.startswith("In width=16, policy wins 31.0% (28.5 to 33.5)")
    assert "the best of 3 groups, as chosen on play_val. It is behind the runner-up, policy in width=8" in lead


def test_the_order_of_the_folders_plays_no_part_and_a_choice_on_play_test_is_said_to_be_one():
    runs = [
        on_play_test(run_of(0, {(agent, "a"): rate}, config={"agents": agent}))
        for agent, rate in (("first", 0.2), ("second", 0.5), ("third", 0.48))
    ]
    lead = merge_runs(runs).lead
    assert lead == merge_runs(runs[::-1]).lead
    assert lead.startswith("In agents=second, second wins 50.0% (48.0 to 52.0)")
    assert "partly luck. It cannot be told from the runner-up, third in agents=third" in lead
    assert [cells["Agent"] for cells in merge_runs(runs).sections[0].table] == ["second", "third", "first"]


def test_a_sweep_over_tables_is_led_by_the_best_mean_and_not_by_the_luckiest_row():
    tables = {"a": (0.9, 0.6), "b": (0.1, 0.4), "c": (0.1, 0.4)}
    runs = [
        run_of(0, {("lucky", field): lucky, ("steady", field): steady}, config={"field": field})
        for field, (lucky, steady) in tables.items()
    ]
    lead = merge_runs(runs).lead
    assert lead.startswith("steady wins 46.7% (44.7 to 48.7) on average over 3 groups")
    assert "ahead of lucky" in lead and "highest score in 2 of those groups" in lead
    for row in runs[0].results["matches"]:
        row["players"] = 3
    assert merge_runs(runs).lead.startswith("steady wins 1.67 (1.59 to 1.74) times as often as chance")


def test_trainings_on_other_terms_are_not_ranked_against_each_other():
    runs = [run_of(0, {("policy", field): rate}, config={"field": field}) for field, rate in (("a", 0.9), ("b", 0.3))]
    lead = merge_runs(runs).lead
    assert "90.0%" in lead and "30.0%" in lead and "ranked apart" in lead and "gap" not in lead


def test_an_interval_that_was_cut_at_zero_does_not_pass_for_a_narrow_one():
    runs = [
        run_of(seed, {("policy", "a"): rate}, config={"ppo.width": width})
        for width, rates in ((8, (0.065, 0.03)), (16, (0.0, 0.01)))
        for seed, rate in enumerate(rates)
    ]
    assert merge_runs(runs).lead.endswith("the gap is +4.2 points (-18.9 to +27.4).")


def test_a_single_seed_keeps_its_interval_and_is_not_taken_for_a_method():
    merged = merge_runs([run_of(0, {("policy", "a"): rate}, config={"ppo.width": rate}) for rate in (0.3, 0.4)])
    assert (merged.results["pooled"][0]["low"], merged.results["pooled"][0]["high"]) == pytest.approx((0.28, 0.32))
    assert "policy wins 40.0% (38.0 to 42.0)" in merged.lead and "not for its method" in merged.lead


def test_seeds_that_nearly_agree_keep_the_luck_of_their_deals():
    runs = [run_of(seed, {("policy", "a"): 0.3 + seed / 1e5}) for seed in range(4)]
    (row,) = merge_runs(runs).results["pooled"]
    assert (row["low"], row["high"]) == pytest.approx((0.29, 0.31), abs=1e-4)


def test_a_caveat_names_its_runs_unless_all_have_it():
    runs = [run_of(0, config={"ppo.width": width}) for width in (8, 16)]
    runs[0].results["caveats"] = ["of all.", "of one."]
    runs[1].results["caveats"] = ["of all."]
    assert merge_runs(runs).caveats == ["of all.", f"in {runs[0].name}: of one."]


def test_no_group_is_named_for_a_null():
    assert names({"games": None, "agents": "a"}, {"games": 500, "agents": "b"}) == ["agents=a", "agents=b"]
    assert names({"cost": None}, {"cost": 0.2}) == ["ppo", "cost=0.2"]
    assert names({"games": None}, {"games": 9, "x": 1}, {"games": 9, "x": 1, "y": 1})[0] == "x=unset"
    grid = [{"games": None, "seed": 0}, {"games": 9}, {"games": 9, "device": "cpu"}]
    assert names(*grid)[0] == "games=all"


def test_all_of_a_runs_eyes_compete():
    def seeing(name, **accuracies):
        rows = [
            {
                "eyes": eyes,
                "open": 4,
                "share": 1,
                "n": 9,
                "top1": top1,
                "low": top1 - 0.01,
                "high": top1 + 0.01,
                "top5": 1,
            }
            for eyes, top1 in accuracies.items()
        ]
        results = {"kind": "eyes", "task": None, "split": "play_val", "words": 9, "uncovered": rows, "caveats": []}
        return FinishedRun(name, {}, {"hashes": {}}, results, ())

    merged = merge_runs([seeing("one", weak=0.589), seeing("two", sharp=0.736, keen=0.762)])
    assert merged.lead.startswith("In two, with everything uncovered, keen names 76.2% (75.2 to 77.2)")
    assert "best of 3 classifiers. It is ahead of the runner-up, sharp" in merged.lead
    assert [row["eyes"] for row in merged.results["eyes"]] == ["keen", "sharp", "weak"]


def test_returns_and_eyes_are_chosen_without_play_test_too():
    def returning(width, validation, test):
        row = {"agent": "policy", "pattern": "quadrants", "cost": 0.4, "budget": None, "split": "play_test"}
        row |= dict.fromkeys(("mean_return", "low", "high", "accuracy", "accuracy_low", "accuracy_high"), test)
        row |= {"drawings": 9, "privileged": False, "opened": 0.5, "own_words": 0, "own_accuracy": 0}
        results = {"returns": [row], "splits": [{"split": "play_val", "mean_return": validation}], "kind": "training"}
        results["task"] = "reveal"
        config = {"seed": 0, "width": width}
        return FinishedRun(str(width), config, {"hashes": {}}, results | {"agents": {}, "caveats": []}, ())

    def seeing(name, validation, test):
        results = read_results(stored_by(FIRST) / "eyes") | {"split": "play_test"}
        results["masks"]["15"]["top1"] = test
        return FinishedRun(name, {}, {"hashes": {}}, results, [{"eyes_val_top1": validation}])

    assert merge_runs([returning(8, 0.1, 0.5), returning(16, 0.2, 0.4)]).lead.startswith("In width=16, policy")
    assert merge_runs([seeing("lucky", 0.1, 0.5), seeing("better", 0.2, 0.4)]).lead.startswith("In better, ")
