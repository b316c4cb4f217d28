"""The reports of `train`, `compare` and `reveal`."""

from collections.abc import Sequence

from pixo_ai.drawings.doors import DOORS
from pixo_ai.eyes.deck import Deck
from pixo_ai.reports import door_plots as reveal_plots
from pixo_ai.reports import word_plots
from pixo_ai.reports.pages import Report, Section
from pixo_ai.tasks.board.tournament.results import Row, held_out_line, interval, label, leading_match
from pixo_ai.tasks.board.views import drawer_plots, match_plots, tables
from pixo_ai.tasks.board.views.match_plots import Curve

CONDITIONAL = (
    "One agent plays against copies of the field, and takes each seat as often as any other. A truncated game "
    "counts as not won. Intervals take the deal as their unit. They are conditional on this deck and on each trained "
    "policy: they cover the luck of the cards and dice, not other drawings or other training seeds. "
    "Between decks as large as the embedded play_test, the win rates that we measured have a standard deviation of "
    "0.1 to 0.2 points, and between decks of one drawing a word, 0.6 to 0.9."
)
PAIRED = (
    "Differences in win rate on the same deals. The intervals hold all together at 95% (Bonferroni), and the p-values "
    "are corrected for the number of comparisons (Holm)."
)
STYLE = (
    "Means for a game. 'Closes first' is the share of guesses at a box whose door the agent has just closed. With "
    "duplicate=true, 'Variance saved' is what that takes off the win rate's variance, against separate deals."
)
DRAWERS = (
    "Means for a game. 'Its points' are those that the agent scored as a drawer, and 'Points given' those that others "
    "scored by guessing its drawings. The shares are of all its drawings. 'Named uncovered' is how many of them its "
    "opponents' eyes name with all doors open."
)
HELD_OUT = (
    "A drawer can fool one classifier with marks that mean nothing to another, so these guessers have eyes that it "
    "never used. Other eyes also change how well they guess. The control is the field's own agent in the drawer's "
    "place, on the same deals, and each gain over it has its own 95% interval."
)


def truncated_games(row: Row, rows: Sequence[Row]) -> str:
    """What a summary of `row`, which is one of `rows`, must add if any game was truncated."""
    if row["truncated"]:
        return f" {row['truncated']:,} of its {row['games']:,} games were truncated, and count as not won."
    elsewhere = sum(other["truncated"] for other in rows)
    return f" In other matches, {elsewhere:,} games were truncated." if elsewhere else ""


def headline(results: Row, row: Row) -> str:
    rivals = f"{row['players'] - 1} \N{MULTIPLICATION SIGN} {label(results, row['field'])}"
    return (
        f"{label(results, row['agent'])} wins {interval(row)} of {row['games']:,} games against {rivals} on "
        f"{row['split']}; a fair share is {1 / row['players']:.1%}.{truncated_games(row, results['matches'])}"
    )


def tournament_lead(results: Row) -> str:
    honest = [row for row in results["matches"] if not row["privileged"]] or results["matches"]
    leading = leading_match(results["matches"], is_training=False)
    lead = headline(results, leading)
    has_several = len(honest) > len({row["agent"] for row in honest}) > 1
    lead += " No agent does better in its hardest match." * has_several
    return " ".join([lead, *(held_out_line(row) for row in results.get("held_out", ()) if is_about(row, leading))])


def is_about(check: Row, match: Row) -> bool:
    return (check["agent"], check["control"]) == (match["agent"], match["field"])


def tournament_sections(results: Row) -> list[Section]:
    rows = results["matches"]
    is_grid = len({row["field"] for row in rows}) > 2 and len({row["agent"] for row in rows}) > 2
    plot = match_plots.win_matrix if is_grid else match_plots.win_rates
    sections = [Section("Win rates", CONDITIONAL, tables.matches(results), [plot(results)])]
    if results["differences"]:
        plots = [match_plots.paired_differences(results)] if len(results["differences"]) <= 40 else []
        sections.append(Section("Paired differences", PAIRED, tables.differences(results), plots))
    rules = ", ".join(f"{name}={value}" for name, value in results["rules"].items())
    if "held_out" in results:
        sections.append(Section("Against guessers with other eyes", HELD_OUT, tables.held_out(results)))
    sections.append(
        Section("How each agent plays", STYLE, tables.styles(results), [match_plots.playing_styles(results)])
    )
    if "drawers" in results:
        sections.append(
            Section("How each agent's drawings fare", DRAWERS, tables.drawers(results), [drawer_plots.drawers(results)])
        )
    return [*sections, Section("How each was seated", rules, tables.seating(results))]


def compare_report(results: Row) -> Report:
    return Report("PIXO tournament", tournament_lead(results), tournament_sections(results), results["caveats"])


def training_lead(results: Row) -> str:
    return headline(results, leading_match(results["matches"], is_training=True))


def training_report(results: Row, curve: Curve) -> Report:
    columns = dict.fromkeys(key for row in curve for key in row)
    keys = [key for key in columns if key.endswith("_win_rate") and key != "training_win_rate"]
    story = (
        results["training"]["story"] + " If the win rates on play_train and play_val part, it is memorising its deck."
    )
    plot = match_plots.learning_curves({"policy": [curve]}, keys, "Games won, in a short match")
    first, *others = tournament_sections(results)
    sections = [first, Section("Training", story, tables.matches(results, "splits"), [plot]), *others]
    return Report("PIXO training", training_lead(results), sections, results["caveats"])


def reveal_lead(results: Row) -> str:
    masks = results["masks"]
    if "open_doors" in results:
        one_door = interval(results["open_doors"][1], "top1")
    else:  # an interval would take the drawings, which these results do not hold
        one_door = f"{sum(masks[str(1 << door)]['top1'] for door in range(DOORS)) / DOORS:.1%}"
    return (
        f"With all doors open the eyes name {interval(masks['15'], 'top1')} of {masks['15']['n']:,} drawings in "
        f"{results['split']}, among {results['words']} words; with one door, {one_door}."
    )


def reveal_report(results: Row, deck: Deck, curve: Curve = ()) -> Report:
    text = (
        "Intervals take the drawing as their unit, and are conditional on these eyes. Calibration error uses 15 "
        "equal bins."
    )
    sections = [
        Section(
            "Accuracy under every set of doors",
            text,
            tables.views(results),
            [reveal_plots.accuracy_by_doors(deck), reveal_plots.lattice(deck)],
        ),
        Section("Which door tells the most", figures=[reveal_plots.shapley(deck), word_plots.word_by_quadrant(deck)]),
        Section("Words", figures=[word_plots.easy_and_hard_words(deck), reveal_plots.confusions(deck)]),
        Section("Calibration", figures=[reveal_plots.reliability_diagrams(deck)]),
    ]
    if curve:
        sections.append(
            Section(
                "Training",
                figures=[match_plots.learning_curves({"eyes": [curve]}, ["eyes_val_top1"], "Top-1, all doors open")],
            )
        )
    return Report("PIXO partial reveal", reveal_lead(results), sections, results["caveats"])
