"""Results as rows of text, for the terminal, the reports and LaTeX alike."""

from collections.abc import Callable, Sequence

from pixo_ai.core.intervals import Estimate
from pixo_ai.drawings.doors import DOORS
from pixo_ai.harness.results import Row, interval, label, p_text, two_decimals, with_interval
from pixo_ai.reports.pages import Cells
from pixo_ai.reports.ranking import best_first, estimate_in, gains_first
from pixo_ai.tasks.board.table.setup import SENSES, Senses


def match_cells(results: Row, row: Row) -> Cells:
    return {
        "Agent": label(results, row["agent"]),
        "Field": label(results, row["field"]),
        "Wins (95% interval)": interval(row),
        "Games": f"{row['games']:,}",
        "Truncated": f"{row['truncated']:,}",
        "Split": row["split"],
    }


def seating(results: Row) -> list[Cells]:
    def text(value: str | list[str]) -> str:
        return value if isinstance(value, str) else ", ".join(value)

    shown = [sense for sense in SENSES if any(sense in seated for seated in results["agents"].values())]
    return [
        {
            "Agent": label(results, name),
            **{
                sense.replace("_", " ").capitalize(): text(seated.get(sense, str(getattr(Senses, sense))))
                for sense in shown
            },
        }
        for name, seated in results["agents"].items()
    ]


def style_cells(style: Row) -> Cells:
    return {
        "Guesses": f"{sum(style['guesses']):.1f}",
        "Passes": f"{sum(style['passes']):.1f}",
        "Closes first": f"{style['closes_before_guessing']:.1%}",
        "Points to drawers": f"{style['points_to_drawers']:.1f}",
        "Opens its own": f"{style['own_opens']:.1f}",
    }


def styles(results: Row) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Field": label(results, row["field"]),
            **style_cells(row["style"]),
            "Turns": f"{row['turns']:.1f}",
            "Wins by seat, %": " / ".join(f"{100 * rate:.0f}" for rate in row["wins_by_seat"]),
            "Variance saved": "" if row["variance_saved"] is None else f"{row['variance_saved']:.0%}",
        }
        for row in results["matches"]
    ]


def drawers(results: Row) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Field": label(results, row["field"]),
            "Drawings": f"{row['drawings']:.1f}",
            "Its points": f"{row['points']:.1f}",
            "Points given": f"{row['points_given']:.1f}",
            "Guessed with 0 to 4 doors open, %": " / ".join(f"{100 * share:.0f}" for share in row["guessed"]),
            "Named uncovered": f"{row['named']:.1%}",
        }
        for row in results["drawers"]
    ]


def held_out(results: Row) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Guessers": row["field"],
            "Wins (95% interval)": interval(row),
            "Control": f"{label(results, row['control'])}: {row['control_win_rate']:.1%}",
            "Gain, points": interval(
                {"difference": row["gain"], "low": row["gain_low"], "high": row["gain_high"]}, "difference"
            ),
            "Named uncovered": f"{row['named']:.1%}",
            "The control's": f"{row['control_named']:.1%}",
        }
        for row in results["held_out"]
    ]


def ratings(results: Row) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Rating (95% interval)": two_decimals(row, "rating"),
            "Wins": f"{row['wins']:,}",
            "Games": f"{row['games']:,}",
        }
        for row in results["ratings"]
    ]


def rating_differences(results: Row) -> list[Cells]:
    return _differences(results, "rating_differences", "Rating (interval)", two_decimals)


def _differences(results: Row, name: str, title: str, write: Callable[[Row, str], str]) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Minus": label(results, row["other"]),
            title: write(row, "difference"),
            "p, corrected": p_text(row["p_value"]),
        }
        for row in gains_first(results[name])
    ]


def overall(results: Row) -> list[Cells]:
    return [
        {"Agent": label(results, row["agent"]), "Mean wins (95% interval)": interval(row), "Fields": str(row["fields"])}
        for row in best_first(results["overall"], "win_rate")
    ]


def overall_differences(results: Row) -> list[Cells]:
    return _differences(results, "overall_differences", "Points (interval)", interval)


def over_chance(row: Row) -> Estimate:
    """A match's gain over chance level. Against a frozen policy, that is a lower bound on its exploitability."""
    return Estimate(*(end - 1 / row["players"] for end in estimate_in(row, "win_rate")))


def worst_first(checks: Sequence[Row]) -> list[Row]:
    """The upsets, and then the matches that the ratings predict worst."""
    return sorted(checks, key=lambda row: (not row["upset"], -abs(row["win_rate"] - row["predicted"])))


def rating_checks(results: Row) -> list[Cells]:
    return [
        {
            "Agent": label(results, row["agent"]),
            "Field": label(results, row["field"]),
            "Wins (95% interval)": interval(row),
            "The ratings predict": f"{row['predicted']:.1%}",
            "p, corrected": p_text(row["p_value"]),
            "Upset": "yes" if row["upset"] else "",
        }
        for row in worst_first(results["rating_checks"])
    ]


def flat_matches(matches: Sequence[Row]) -> list[Row]:
    """For `matches.csv`: numbers as numbers, and a column for each entry of a list."""
    rows = []
    for match in matches:
        row: Row = {}
        for name, value in ({name: value for name, value in match.items() if name != "style"} | match["style"]).items():
            if name == "privileged":
                row[name] = " ".join(value)
            elif name == "opponents":
                row[name] = " + ".join(value)
            elif name in match["style"] and isinstance(value, list):  # results count those by the doors closed
                row |= {f"{name}_{doors}_open": value[DOORS - doors] for doors in range(DOORS + 1)}
            elif isinstance(value, list):
                row |= {f"{name}_{index}": entry for index, entry in enumerate(value)}
            else:
                row[name] = value
        rows.append(row | with_interval("over_chance", over_chance(match)))
    return rows
