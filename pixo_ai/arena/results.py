"""What a tournament found, as the plain rows that `results.json`, the reports and the notebooks share."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from pixo_ai.arena.matches import Outcomes
from pixo_ai.arena.statistics import paired_differences, variance_saved, win_rate
from pixo_ai.game.rules import Rules
from pixo_ai.table.tally import BY_DOORS_CLOSED

Row = dict[str, Any]


def style_of(tallies: np.ndarray) -> Row:
    """How an agent plays, from its tallies of some games: means for a game, and lists by the number of doors closed."""
    games = tallies.size
    guesses, right, passes = (tallies[name].reshape(games, -1).sum(0) for name in BY_DOORS_CLOSED)
    return {
        "guesses": (guesses / games).tolist(),
        "passes": (passes / games).tolist(),
        "accuracy": [float(hits / count) if count else None for hits, count in zip(right, guesses, strict=True)],
        "closes_before_guessing": float(tallies["guesses_after_closing"].sum() / max(guesses.sum(), 1)),
        "points_to_drawers": float(tallies["drawer_points"].mean()),
        "own_opens": float(tallies["own_opens"].mean()),
    }


@dataclass
class Match:
    agent: str
    field: str
    split: str
    outcomes: Outcomes

    def row(self) -> Row:
        won = self.outcomes.won
        rate, low, high = win_rate(won)
        return {
            "agent": self.agent,
            "field": self.field,
            "players": won.shape[1],
            "split": self.split,
            "games": won.size,
            "deals": len(won),
            "truncated": int(self.outcomes.truncated.sum()),
            "win_rate": rate,
            "low": low,
            "high": high,
            "variance_saved": variance_saved(won),
            "wins_by_seat": won.mean(0).tolist(),
            "turns": float(self.outcomes.turns.mean()),
            "style": style_of(self.outcomes.tallies),
        }


@dataclass(repr=False)
class Tournament:
    matches: list[Match]
    rules: Rules
    agents: dict[str, Row]  # how each was seated, and whether it is privileged
    caveats: list[str]
    hashes: dict[str, str]

    def differences(self) -> list[Row]:
        """Each two agents against one field, and each two against each other."""
        pairs = [
            (first, second)
            for first, second in combinations(self.matches, 2)
            if first.field == second.field or (first.agent, first.field) == (second.field, second.agent)
        ]
        found = paired_differences([(first.outcomes.won, second.outcomes.won) for first, second in pairs])
        return [
            {
                "agent": first.agent,
                "other": second.agent,
                "field": first.field if first.field == second.field else None,
                **dict(zip(("difference", "low", "high", "p_value"), (*estimate, p_value), strict=True)),
            }
            for (first, second), (estimate, p_value) in zip(pairs, found, strict=True)
        ]

    def results(self) -> Row:
        rows = [match.row() | {"privileged": self.privileged(match)} for match in self.matches]
        about = {"rules": self.rules.settings(), "agents": self.agents, "caveats": self.caveats}
        return {"matches": rows, "differences": self.differences(), **about}

    def privileged(self, match: Match) -> list[str]:
        return [name for name in dict.fromkeys((match.agent, match.field)) if self.agents[name]["privileged"]]

    def games(self) -> Iterator[Row]:
        for match in self.matches:
            outcomes, privileged = match.outcomes, " ".join(self.privileged(match))
            for (deal, seat), winner in np.ndenumerate(outcomes.winner):
                yield {
                    "agent": match.agent,
                    "field": match.field,
                    "deal": deal,
                    "seed": int(outcomes.seeds[deal]),
                    "seat": seat,
                    "winner": None if winner < 0 else int(winner),
                    "won": int(winner == seat),
                    "truncated": int(winner < 0),
                    "turns": int(outcomes.turns[deal, seat]),
                    "privileged": privileged,
                }

    def __repr__(self) -> str:
        results = self.results()
        lines = [
            f"{label(results, row['agent'])} against {label(results, row['field'])}: {interval(row)}"
            for row in results["matches"]
        ]
        return "\n".join(lines)


def label(results: Row, name: str) -> str:
    return f"{name} (privileged)" if results.get("agents", {}).get(name, {}).get("privileged") else name


def interval(row: Row, key: str = "win_rate") -> str:
    if key == "difference":
        return f"{100 * row[key]:+.1f} ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})"
    return f"{row[key]:.1%} ({100 * row['low']:.1f} to {100 * row['high']:.1f})"
