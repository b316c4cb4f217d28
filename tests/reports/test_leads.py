"""A page says who is best, and how surely."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pixo_ai
from pixo_ai import PixoError, compare, load_run, plots
from pixo_ai.core.intervals import Estimate
from pixo_ai.harness.statistics import across_estimates, unpaired_gap
from pixo_ai.reports.hand_reporter import hand_lead, sample_cells
from pixo_ai.reports.pages import Report, Section
from pixo_ai.reports.reporter import FinishedRun
from pixo_ai.runs.job import Job
from pixo_ai.runs.keywords import Keywords
from pixo_ai.runs.overrides import checked_overrides
from pixo_ai.runs.reporting import reporter_of
from tests.release.pins import FIRST, stored_by
from tests.reports.test_intervals import deck_of

SHORT = {"sector_length": 3, "shortcut_from": 0, "shortcut_to": 2, "split": "play_val"}


def reporter_for(comparison, **changes):
    return reporter_of(FinishedRun(Path("nowhere"), {}, {"hashes": {}}, comparison.results() | changes, ()))


def test_tables_are_ranked_and_the_lead_says_who_cannot_be_told_from_the_leader():
    played = compare({"random": "random", "a": "greedy", "b": "greedy", "oracle": "oracle"}, "random", 40, **SHORT)
    reporter = reporter_for(played)
    assert [cells["Agent"] for cells in reporter.cells("matches")] == ["oracle (privileged)", "a", "b", "random"]
    assert not any(cells["Points (interval)"].startswith("-") for cells in reporter.cells("differences"))
    assert reporter.lead().startswith("a wins ")
    assert "It cannot be told from the runner-up, b, which wins " in reporter.lead()
    assert "the gap is +0.0 points (" in reporter.lead() and "Nor" not in reporter.lead()
    assert [row["agent"] for row in reporter.tables()["matches"]] == ["random", "a", "b", "oracle"]


def test_with_several_fields_the_mean_over_them_decides():
    played = compare(["random", "greedy", "tactician"], games=80, **SHORT)
    results = played.results()
    won = {(match.agent, match.field): match.outcomes.won.ravel() for match in played.matches}
    means = {
        agent: sum(won.get((agent, field), 0.25) for field in results["agents"]) / 3 for agent in results["agents"]
    }
    assert [row["win_rate"] for row in results["overall"]] == pytest.approx([mean.mean() for mean in means.values()])
    gaps = means["random"] - means["tactician"]
    row = results["overall_differences"][1]
    assert row["high"] - row["difference"] == pytest.approx(2.446 * gaps.std(ddof=1) / 80**0.5, rel=1e-3)
    lead = reporter_for(played).lead()
    assert lead.startswith(f"tactician wins {means['tactician'].mean():.1%}")
    assert (
        "on average over 3 fields" in lead and "Its hardest match is against 3 \N{MULTIPLICATION SIGN} greedy" in lead
    )


def test_a_trainings_lead_has_all_its_matches_and_its_gain_over_chance_level():
    played = compare({"policy": "greedy", "tactician": "tactician"}, ["random", "tactician"], 80, **SHORT)
    reporter = reporter_for(played, kind="training")
    for row in played.results()["matches"][::2]:
        gain, low, high = (100 * row[key] - 25 for key in ("win_rate", "low", "high"))
        assert f"of 80 games against 3 \N{MULTIPLICATION SIGN} {row['field']}" in reporter.lead()
        assert f"{gain:+.1f} points ({low:+.1f} to {high:+.1f})" in reporter.lead()
        assert f"{gain:+.1f} points ({low:+.1f} to {high:+.1f})" in str(reporter.cells("matches"))
    assert reporter.lead().startswith("policy wins") and "the baseline tactician" in reporter.lead()


def test_the_lead_of_one_drawing_is_ranked_at_its_first_cost():
    played = compare(["random", "stopping"], task="reveal", cost=[0.4, 0.1], curve=[], games=600, split="play_val")
    reporter = reporter_for(played)
    ranked = [(cells["Agent"], cells["Terms"]) for cells in reporter.cells("returns")]
    assert ranked == [(agent, f"cost={cost}") for cost in (0.4, 0.1) for agent in ("stopping", "random")]
    assert "It is ahead of random" in reporter.lead()
    assert f"the gap is {-played.differences()[0]['difference']:+.3f}" in reporter.lead()


def test_a_report_says_where_ratings_mislead():
    played = compare(["greedy", "random"], ["mixed", "greedy"], 200, **SHORT)
    assert reporter_for(played).lead().endswith("wrong in none of 1 other matches.")
    match = played.matches[3]
    match.outcomes = replace(match.outcomes, winner=match.outcomes.winner * 0 + np.arange(4))  # it always wins
    reporter = reporter_for(played)
    assert reporter.lead().startswith("greedy is rated 1.")
    assert "wrong in 1 of 1 other matches. In an upset, random wins 100.0%" in reporter.lead()
    assert [section.title for section in reporter.sections()[:3]][::2] == ["Ratings", "Where the ratings mislead"]
    with pytest.raises(PixoError, match="field=mixed"):
        plots.ratings(compare("greedy", games=4).results())


def test_a_column_of_guesses_says_how_many_doors_were_open():
    played = compare("greedy", "greedy", 8, decisions=8, **SHORT)
    (row,) = reporter_for(played).tables()["styles"]
    closed = played.decisions().query("action == 'guess'")["closed"]
    assert [row[f"guesses_{doors}_open"] for doors in range(5)] == [
        (closed == 4 - doors).sum() / 8 for doors in range(5)
    ]


@pytest.mark.parametrize(("seeds", "among"), [((3, 3), 2), ((3, 10), 2), ((5, 5), 5)])
def test_alike_groups_are_seldom_told_apart(seeds, among):
    rng = np.random.default_rng(0)

    def group(count, spread):
        return across_estimates([Estimate(score, score, score) for score in rng.normal(0, spread, count)], None)

    told = 0
    for _ in range(1000):
        groups = [(group(seeds[0], 3), seeds[0]), *((group(seeds[1], 1), seeds[1]) for _ in range(among - 1))]
        (first, first_seeds), (second, second_seeds), *_ = sorted(groups, reverse=True)
        told += unpaired_gap(first, second, (first_seeds, second_seeds), among).low > 0
    assert told < 62 and (told or among > 2)


def test_a_band_keeps_its_width_where_seeds_happen_to_agree():
    curves = [[{"step": step, "rate": 0.5 + spread * (step != 1)} for step in range(3)] for spread in (-0.01, 0, 0.01)]
    band = plots.learning_curves({"a": curves}, ["rate"]).axes[0].collections[0].get_paths()[0].vertices
    assert np.ptp(band[band[:, 0] == 1, 1]) == pytest.approx(np.ptp(band[band[:, 0] == 0, 1]))
    alike = plots.learning_curves({"a": [curves[0]] * 3}, ["rate"])
    assert "no interval" in alike.legends[0].texts[0].get_text()


def test_a_page_leaves_out_a_plot_with_nothing_in_it(tmp_path):
    perfect = deck_of(np.ones((6, 16), bool), 6)
    empty = [plots.confusions(perfect), plots.easy_and_hard_words(perfect), plots.word_by_quadrant(perfect)]
    empty.append(plots.learning_curves({"a": [[{"step": 1}]]}))
    full = plots.learning_curves({"a": [[{"step": 1, "rate": 0.5}]]}, ["rate"])
    Report("", "", [Section("Void", figures=empty), Section("Curve", figures=[*empty, full])]).write(tmp_path / "page")
    page = (tmp_path / "page").read_text()
    assert page.count("<img") == 1 and "Void" not in page
    alone = compare("oracle", task="reveal", games=20, split="play_val").results()
    assert len(plots.accuracy_curves(alone).axes) == 1


def test_a_hands_lead_has_the_interval_of_its_table():
    results = {"drawings": 90, "words": 9, "eyes": "sharp", "split": "play_val"}
    results["named"] = {"hand": {"value": 0.6, "low": 0.5, "high": 0.7}, "data": {"value": 0.8}}
    results["samples"] = [{"measure": "named", "hand": 0.6, "data": 0.8, "ratio": 0.75, "low": 0.55, "high": 0.95}]
    assert sample_cells(results)[0]["Ratio (95% interval)"] in hand_lead(results)
    assert hand_lead(results).count(" to ") == 1


@pytest.mark.parametrize(
    ("keywords", "line"),
    [
        (
            {"agents": ["greedy", "tactician@drafts=4"], "field": [["a", "b", "c"]], "split": "play_val"},
            "'agents=[greedy,tactician@drafts=4]' 'field=[[a,b,c]]' data.split=play_val",
        ),
        ({"field": "null", "name": "a b", "memory": "none"}, "\"field='null'\" \"name='a b'\" memory=none"),
        ({"agents": ["a,b", "c"], "name": "1e3"}, "\"agents=['a,b',c]\" \"name='1e3'\""),
    ],
)
def test_the_command_of_a_run_reads_as_one_would_type_it_and_means_the_same(keywords, line):
    job = Job.from_overrides("compare", Keywords("compare", keywords).overrides)
    assert job.line == f"pixo compare {line}"
    again = Job.from_overrides("compare", checked_overrides("compare", shlex.split(line)))
    assert (again.config, again.line) == (job.config, job.line)


def test_a_sweep_and_its_report_open_as_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("pixo_ai.reports.style.as_address", lambda figure: "")
    monkeypatch.setattr("pixo_ai.runs.job.page_of", lambda reporter: Report("", "", []))
    for seed in range(3):
        compare(["random", "greedy"], "greedy", 40, seed, out=tmp_path / "sweep" / str(seed), **SHORT)
    sweep = load_run(tmp_path / "sweep")
    merged = pixo_ai.report([tmp_path / "sweep"], out=tmp_path / "merged")
    assert merged.results == sweep.results == load_run(tmp_path / "merged").results
    assert repr(merged) == f"{sweep!r}\nReport: {tmp_path / 'merged' / 'report.html'}"
    assert "as the mean of 3 seeds" in repr(sweep) and "It is ahead of random" in repr(sweep)
    assert sweep.table("ranking")["agent"].tolist() == ["greedy", "random"]
    assert sweep.table("pooled")["seeds"].tolist() == [3, 3] and "greedy" in merged.latex("pooled")
    for folders, message in (([], "needs some folders"), ([3], "takes runs"), ("nowhere", "no folder")):
        with pytest.raises(PixoError, match=message):
            pixo_ai.report(folders)


def test_a_merged_report_keeps_its_learning_curves(tmp_path):
    merged = pixo_ai.report(load_run(stored_by(FIRST) / "policy"), out=tmp_path / "merged")
    assert len(merged.figure("learning_curves").axes[0].lines[0].get_xdata()) == len(merged.table("learning_curves"))
