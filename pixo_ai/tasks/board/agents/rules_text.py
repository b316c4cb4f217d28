"""The rules of the board game, as a seat is told them."""

from collections.abc import Sequence

from pixo_ai.harness.language.questions import listed_words
from pixo_ai.tasks.board.game.geometry import COLOUR_NAMES
from pixo_ai.tasks.board.game.rules import DRAWER_POINTS, ROUND_POINTS, Rules
from pixo_ai.tasks.board.table.setup import Senses


def rules_text(rules: Rules, senses: Senses, words: Sequence[str]) -> str:
    paragraphs = [
        f"You play PIXO, a board game of drawing and guessing, as one of {rules.players} players. The seats are "
        f"numbered from 0, and take turns in that order. The first pawn to go {rules.lap} fields, once round the board "
        f"from its own start, wins. If nobody has after {rules.max_turns} turns, nobody wins.",
        f"There are six boxes: {', '.join(COLOUR_NAMES)}. Each hides a simple line drawing of one word, made by one of "
        "the players, its drawer. It has four doors: P covers the top left quarter, I the top right, X the bottom left "
        "and O the bottom right.",
        _turn(rules),
        "A right guess moves you one step for each door of that box that is closed now, and moves its drawer "
        f"{DRAWER_POINTS} steps. {_wrong_guess(rules)}",
        "When the fourth door of a box opens, there is a guessing round in place of the turn's guess. Everyone but its "
        "drawer may guess at it in turn, the opener first and once more at the end. A right guess there gives "
        f"{ROUND_POINTS} steps, and the drawer none. If nobody is right, the drawing is discarded.",
        f"The road has six sectors of {rules.sector_length} fields, one for each colour, and a pawn starts on field 0 "
        f"of its colour's sector. Each sector has a shortcut, a single step from its field {rules.shortcut_from} to "
        f"its field {rules.shortcut_to}. It is blocked while the road door of that colour's box is open. The steps "
        "for a guess take every free shortcut.",
        _filling(rules),
        _seeing(senses),
    ]
    if senses.guess == "words":
        paragraphs.append(listed_words(words))
    return "\n\n".join(paragraphs)


def _turn(rules: Rules) -> str:
    door = "any one door" if rules.free_doors else "that door"
    return (
        f"A turn begins with a die that shows P, I, X, O, + or -. On a letter you must open or close {door} on one box "
        "of your choice. On + or - you must push one opponent a step forward or back. Then you may guess the word of "
        "one box that you did not draw, or pass. Everyone hears the guess, and whether it is right."
    )


def _wrong_guess(rules: Rules) -> str:
    if rules.wrong_guess_penalty:
        return f"A wrong guess moves you {rules.wrong_guess_penalty} field(s) back, but never behind your start."
    return "A wrong guess costs nothing."


def _filling(rules: Rules) -> str:
    sentences = []
    if rules.players in (4, 5):
        sentences.append("At the start you drop two of six words, and draw the other four for your stock.")
    sentences.append(
        "A guessed or discarded box is filled again by its drawer, who also chooses its road door, and it comes back "
        f"with all doors closed. A drawing from a new card keeps the box off the board for {rules.drawing_turns} "
        "turn(s), and its drawer misses any turn and any guessing round in that time."
    )
    if rules.players < 6:
        sentences.append("A drawing from the drawer's stock is back at once.")
    if rules.players in (4, 5):
        sentences.append("A joker box that is guessed goes to its guesser, who is its next drawer.")
    return " ".join(sentences)


def _seeing(senses: Senses) -> str:
    if senses.memory == "full":
        sentences = ["A quarter stays known to you once its door has been open."]
    else:
        sentences = ["You see only the quarters whose doors are open now."]
    if senses.sees_pixels:
        sentences.append("You are shown the boxes as pictures, in which the other quarters are grey.")
    if senses.has_eyes:
        sentences.append(
            "A classifier looks at the quarters that you see, and you are told its highest probabilities for the words "
            "that have not been refuted. For your own drawings you are told how it would fare behind any doors, and "
            '"(first)" marks where the true word would be its likeliest.'
        )
    if senses.guess == "words":
        sentences.append("To guess, you first choose the box, and are then asked for the word.")
    else:
        sentences.append("To guess, you choose the box, and the classifier's likeliest word is said for you.")
    return " ".join(sentences)
