"""The reports of `train` and `compare` for the task of one drawing."""

from pixo_ai.reports.pages import Report, Section
from pixo_ai.tasks.board.tournament.results import Row, label
from pixo_ai.tasks.board.views import match_plots
from pixo_ai.tasks.board.views.match_plots import Curve
from pixo_ai.tasks.reveal import plots as solo_plots
from pixo_ai.tasks.reveal import tables as solo_tables
from pixo_ai.tasks.reveal.results import leading_return, return_interval, terms, who_named

RETURNS = (
    "A right guess pays 1, and each region costs its share of the cost. Every agent plays the same drawings, once "
    "each. Intervals take the drawing as their unit. They are conditional on these eyes and on each fitted or trained "
    "agent, so they cover other drawings, and not other training seeds."
)
CURVES = (
    "The dashed line joins the fixed views that are best on play_train, as scored on these drawings. A gain is an "
    "agent's accuracy minus that line's at the same mean share, or under the same budget, paired by drawing. 'Saved' "
    "is the part of what the line uncovers for the same accuracy that the agent does without. Each interval holds at "
    "95% on its own, and no privileged agent's gain is drawn."
)
PAIRED = (
    "Differences in return on the same drawings. The intervals hold all together at 95% (Bonferroni), and the p-values "
    "are corrected for the number of comparisons (Holm)."
)


def solo_lead(results: Row) -> str:
    row = leading_return(results["returns"], "training" in results)
    return (
        f"{label(results, row['agent'])} returns {return_interval(row)} at {terms(row)} with pattern={row['pattern']}. "
        f"Of {row['drawings']:,} drawings in {row['split']}, {who_named(row)}, and it uncovers {row['opened']:.1%} of "
        "each on average."
    )


def return_curves(groups: dict[str, list[Curve]], keys: list[str], against: str = "step") -> object:
    return match_plots.learning_curves(groups, keys, "Mean return", against)


def solo_report(results: Row, curve: Curve = ()) -> Report:
    sections = [Section("Returns", RETURNS, solo_tables.returns(results), [solo_plots.accuracy_curves(results)])]
    if "training" in results:
        story = f"{results['training']['story']} If play_train and play_val part, it is memorising its drawings."
        keys = [key for key in curve[0] if key.endswith("_return") and key != "episode_return"]
        plot = return_curves({"policy": [curve]}, keys)
        sections.append(Section("Training", story, solo_tables.returns(results, "splits"), [plot]))
    if results["differences"]:
        sections.append(Section("Paired differences", PAIRED, solo_tables.differences(results)))
    sections.append(Section("Where each agent looks", figures=[solo_plots.where_agents_look(results)]))
    if results["curves"]:
        sections.append(Section("The points of the curves", CURVES, solo_tables.curves(results)))
    sections.append(Section("How each saw and guessed", table=solo_tables.seating(results)))
    title = "PIXO training: one drawing" if "training" in results else "PIXO comparison: one drawing"
    return Report(title, solo_lead(results), sections, results["caveats"])
