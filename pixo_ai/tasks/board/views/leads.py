"""Who is best in a tournament or a training at the board, and the sentences that say so."""

from collections.abc import Sequence

from pixo_ai.core.intervals import ALPHA, Estimate
from pixo_ai.harness.results import Row, interval, label
from pixo_ai.reports.ranking import RATED, WINS, Standings, estimate_in, mean_of
from pixo_ai.tasks.board.views.tables import over_chance, worst_first

MOST_LISTED = 3  # matches in a lead


def rivals(results: Row, row: Row) -> str:
    if row.get("drawn"):
        return "tables drawn from all the agents"
    if "opponents" in row:
        return row["field"]
    return f"{row['players'] - 1} \N{MULTIPLICATION SIGN} {label(results, row['field'])}"


def fixed(results: Row) -> list[Row]:
    return [row for row in results["matches"] if not row.get("drawn")]


def overall_of(results: Row) -> list[Row]:
    """Each agent's mean over several fixed fields. Results that did not store it get wider intervals."""
    matches = fixed(results)
    if "overall" in results or len(matches) == len({row["agent"] for row in matches}):
        return results.get("overall", [])
    found = {(row["agent"], row["field"]): estimate_in(row, "win_rate") for row in matches}
    agents, fields = (dict.fromkeys(names) for names in zip(*found, strict=True))
    chance = Estimate(*[1 / matches[0]["players"]] * 3)
    means = {agent: mean_of(found.get((agent, field), chance) for field in fields) for agent in agents}
    return [{"agent": agent, "win_rate": rate, "low": low, "high": high} for agent, (rate, low, high) in means.items()]


def standings_of(results: Row, terms: str) -> Standings:
    """By rating, where there are ratings, and else by the mean win rate over the fields."""
    matches = results["matches"]
    first = matches[0]
    about = {"split": first["split"], "terms": f"{first['players']} {terms}"}
    if ratings := results.get("ratings"):
        about |= {"wording": RATED, "where": " at drawn tables", "bounds": (0, len(ratings))}
        return Standings.of(results, ratings, "rating", results["rating_differences"], **about)
    about |= {"wording": WINS, "bounds": (0.0, 1.0), "chance": 1 / first["players"]}
    fields = {row["field"] for row in matches}
    if len(matches) == len({row["agent"] for row in matches}):
        where = rivals(results, first) if len(fields) == 1 else f"{first['players'] - 1} copies of the other"
        differences = results.get("differences", ())
        return Standings.of(results, matches, "win_rate", differences, where=f" against {where}", **about)
    rows = overall_of(results)
    where = f" on average over {len(fields)} fields"
    return Standings.of(results, rows, "win_rate", results.get("overall_differences", ()), where=where, **about)


def _each_match(results: Row, leader: str, rows: Sequence[Row], with_gains: bool) -> str:
    """All of an agent's matches, or if they are many, the best and the worst."""
    by_rate = sorted(rows, key=lambda row: row["win_rate"])
    listed = rows if len(rows) <= MOST_LISTED else [by_rate[0], by_rate[-1]]
    wins = [f"{interval(row)} of {row['games']:,} games against {rivals(results, row)}" for row in listed]
    gains = [WINS.gap(over_chance(row)) for row in listed]
    if len(listed) < len(rows):
        won = f"from {' to '.join(wins)}, in {len(rows)} matches"
        gained = f"from {' to '.join(gains)}"
    else:
        won = ", and ".join(wins)
        gained = " and ".join(gains)
    sentence = f"{leader} wins {won} on {rows[0]['split']}; chance level is {1 / rows[0]['players']:.1%}."
    return f"{sentence} Its gain over chance level is {gained}." if with_gains else sentence


def _misled(results: Row) -> str:
    """How many matches contradict the ratings, and the clearest upset or else the worst prediction."""
    if not (checks := results.get("rating_checks")):
        return ""
    wrong = sum(row["p_value"] < ALPHA for row in checks)
    count = f"The ratings are shown to be wrong in {wrong or 'none'} of {len(checks)} other matches."
    worst = worst_first(checks)[0]
    if not (wrong or worst["upset"]):
        return count
    (match,) = (row for row in results["matches"] if (row["agent"], row["field"]) == (worst["agent"], worst["field"]))
    which = "In an upset" if worst["upset"] else "At worst"
    return (
        f"{count} {which}, {label(results, worst['agent'])} wins {interval(worst)} against {rivals(results, match)}, "
        f"where they predict {worst['predicted']:.1%}."
    )


def summary(results: Row, standings: Standings, leader: str, rows: Sequence[Row], is_training: bool) -> list[str]:
    """The sentences of a lead, some of which may be empty. `rows` are the leader's matches."""
    verdict = standings.verdict(leader, is_training)
    is_one_match = len(rows) == 1 and standings.wording is WINS
    if is_training or is_one_match or not verdict:
        score = f"It {standings.claim(leader).removeprefix(leader).strip()}." if verdict and not is_one_match else ""
        return [_each_match(results, leader, rows, is_training), score, verdict]
    if standings.wording is RATED:
        return [f"{standings.claim(leader)} on {standings.split}; the mean rating is 1.", verdict, _misled(results)]
    hardest = min(rows, key=lambda row: row["win_rate"])
    return [
        f"{standings.claim(leader)} on {standings.split}; chance level is {standings.chance:.1%}.",
        verdict,
        f"Its hardest match is against {rivals(results, hardest)}, where it wins {interval(hardest)}.",
    ]
