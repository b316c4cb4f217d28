"""Every plot. Each returns a Matplotlib figure, which a notebook shows and `savefig("name.pdf")` saves for a paper."""

from pixo_ai.reports.door_plots import (
    accuracy_by_doors,
    accuracy_by_share,
    confusions,
    lattice,
    one_drawing,
    opening_orders,
    reliability_diagrams,
    shapley,
)
from pixo_ai.reports.score_plots import learning_curves, mean_returns
from pixo_ai.reports.suite_plots import leaderboard, scenario_scores
from pixo_ai.reports.word_plots import easy_and_hard_words, word_by_quadrant
from pixo_ai.tasks.board.views.drawer_plots import drafts, drawers
from pixo_ai.tasks.board.views.guess_plots import expected_points, habits
from pixo_ai.tasks.board.views.match_plots import (
    paired_differences,
    playing_styles,
    rating_checks,
    ratings,
    win_matrix,
    win_rates,
)
from pixo_ai.tasks.reveal.plots import accuracy_curves, where_agents_look

__all__ = [
    "accuracy_by_doors",
    "accuracy_by_share",
    "accuracy_curves",
    "confusions",
    "drafts",
    "drawers",
    "easy_and_hard_words",
    "expected_points",
    "habits",
    "lattice",
    "leaderboard",
    "learning_curves",
    "mean_returns",
    "one_drawing",
    "opening_orders",
    "paired_differences",
    "playing_styles",
    "rating_checks",
    "ratings",
    "reliability_diagrams",
    "scenario_scores",
    "shapley",
    "where_agents_look",
    "win_matrix",
    "win_rates",
    "word_by_quadrant",
]
