"""A figure has the same interval in results, tables and plots."""

import numpy as np
import pandas as pd
import pytest

from pixo_ai import compare, load_run, plots
from pixo_ai.eyes import measures as reveal
from pixo_ai.eyes.deck import Deck, summarise_beliefs
from pixo_ai.harness.results import interval
from pixo_ai.harness.statistics import across_seeds
from pixo_ai.reports import eyes_tables
from pixo_ai.tasks.board.tournament.results import TRUNCATED


def deck_of(is_right, words, split="play_val"):
    """From `[drawings, views]`, for equally many drawings of each word."""
    word = np.arange(words).repeat(len(is_right) // words)
    said = np.where(is_right, word[:, None], (word[:, None] + 1) % words)
    arrays = summarise_beliefs((np.eye(words)[said] + 0.01) / (1 + 0.01 * words), word)
    return Deck(tuple(map(str, range(words))), tuple(map(str, range(len(word)))), about={"split": split}, **arrays)


@pytest.fixture(scope="module")
def nearly_perfect():
    return deck_of(np.random.default_rng(0).random((24, 16)) < 0.95, 6)


def arms(container, axis=1):
    return np.array([segment[:, axis] for segment in container.lines[2][0].get_segments()])


def test_accuracy_by_open_doors_is_the_same_in_results_table_and_plot_and_stays_below_100(nearly_perfect):
    results = reveal.summary(nearly_perfect)
    rows, right = results["open_doors"], nearly_perfect.true_rank == 0
    assert rows[1]["top1"] == pytest.approx(right[:, [1, 2, 4, 8]].mean())
    assert rows[4].items() - {("doors", 4)} <= results["masks"]["15"].items()
    top1, top5 = plots.accuracy_by_doors(nearly_perfect).axes[0].containers
    assert arms(top1) == pytest.approx(np.array([(row["low"], row["high"]) for row in rows]))
    assert arms(top5) == pytest.approx(np.array([(row["top5_low"], row["top5_high"]) for row in rows]))
    assert arms(top1).max() <= 1
    shown = {cells["Open"]: cells["Top-1 (95% interval)"] for cells in eyes_tables.views(results)}
    assert [shown[f"any {count} (mean)"] for count in (1, 2, 3)] == [interval(row, "top1") for row in rows[1:4]]
    assert shown["any 1 (mean)"] in eyes_tables.doors_lead(results)
    written = {text.get_text().replace("\n", " ") for text in plots.lattice(nearly_perfect).axes[0].texts}
    assert written == {text for doors, text in shown.items() if "mean" not in doors}


def test_shapley_values_are_the_same_in_results_and_plot(nearly_perfect):
    doors, right = reveal.summary(nearly_perfect)["shapley"].values(), nearly_perfect.true_rank == 0
    assert sum(door["value"] for door in doors) == pytest.approx(right[:, 15].mean() - right[:, 0].mean())
    drawn = arms(plots.shapley(nearly_perfect).axes[0].containers[0])
    assert drawn == pytest.approx(100 * np.array([(door["low"], door["high"]) for door in doors]))


@pytest.mark.parametrize("has_other_deck", [False, True])
def test_words_that_are_all_alike_do_not_seem_to_need_the_fourth_door(has_other_deck):
    deck, other = (deck_of(np.random.default_rng(seed).random((3000, 16)) < 0.5, 150) for seed in (0, 1))
    figure = plots.easy_and_hard_words(deck, chosen_on=other if has_other_deck else None)
    _, three, four = (np.mean(container.lines[0].get_xdata()) for container in figure.axes[1].containers)
    assert abs(four - three) < 0.1  # chosen on the drawings that show them, they would gain 0.23


def test_a_word_that_does_need_the_fourth_door_is_found():
    right = np.random.default_rng(0).random((400, 16)) < 0.5
    right[140:160] = np.arange(16) == 15
    assert plots.easy_and_hard_words(deck_of(right, 20)).axes[1].get_yticklabels()[0].get_text() == "7 (n=10)"


def test_words_with_one_drawing_each_leave_the_word_plots_empty():
    deck = deck_of(np.ones((6, 16), bool), 6)
    for plot in (plots.easy_and_hard_words, plots.word_by_quadrant):
        assert plot(deck)._repr_png_()
        assert not plot(deck).axes[0].get_yticklabels()


def test_a_curves_band_is_the_interval_over_seeds_and_ends_where_the_shortest_run_does():
    curves = [
        [{"step": 0, "rate": 0.1}, {"step": 5}, {"step": 10, "rate": last}, {"step": 10 + seed, "rate": last}]
        for seed, last in enumerate((0.3, 0.35, 0.33))
    ][::-1]
    axes = plots.learning_curves({"a": [pd.DataFrame(curves[0]), *curves[1:]]}, ["rate"]).axes[0]
    band = axes.collections[0].get_paths()[0].vertices
    at_the_end = band[band[:, 0] == band[:, 0].max()]
    assert band[:, 0].max() == 10
    assert (at_the_end[:, 1].min(), at_the_end[:, 1].max()) == pytest.approx(across_seeds([0.3, 0.35, 0.33])[1:])


def test_every_summary_says_when_games_were_truncated(tmp_path):
    tournament = compare("greedy", games=8, max_turns=3, out=tmp_path / "run")
    run = load_run(tmp_path / "run")
    assert "8 of 8 games truncated" in repr(tournament)
    assert "8 of its 8 games were truncated" in repr(run)
    assert TRUNCATED in run.results["caveats"]
    assert "8 truncated" in run.figure("win_rates").get_suptitle()
    whole = compare("greedy", games=8)
    assert "truncated" not in repr(whole) + str(whole.results()["caveats"])


def test_every_plot_documents_its_arguments():
    for plot in (getattr(plots, name) for name in plots.__all__):
        code = plot.__wrapped__.__code__
        assert [name for name in code.co_varnames[: code.co_argcount] if f" {name}: " not in plot.__doc__] == []
