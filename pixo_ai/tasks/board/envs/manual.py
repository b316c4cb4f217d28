"""The part of `help()` that is the same for all three environments."""

import inspect
from typing import TypeVar

Documented = TypeVar("Documented")
ENV_NAME = "pixo_v0"

SHARED = """
Settings:
    Each is a keyword. Those from `eyes` to `sheet_size` take one value, or a list with one for each seat.

    players: From 3 to 6. The default is 4.
    sector_length, shortcut_from, shortcut_to, drawing_turns, max_turns, wrong_guess_penalty: See `pixo_ai.Rules`.
    door_choice: `"die"` (the default), or `"free"`, where any letter on the die lets the player move any door.
    eyes: The classifier whose beliefs a seat is given: `"sharp"` (the default), another built-in name, a run folder,
        `"module:Class"` or an object. With `"none"`, the seat has no beliefs: it sees pixels, and names its words.
    memory: `"full"` (the default), or `"none"` to see only behind the doors that are open now.
    guess: `"assisted"` (the default), where a seat picks a box and says its eyes' best word, or `"words"`.
    observe: `"beliefs"` (the default); `"pixels"`, which adds the six covered sheets; or `"pixels_with_own"`, which
        also adds the seat's own boxes and stock, uncovered.
    others_eyes: `"unknown"` (the default), or `"known"` to be told which opponents have the seat's own eyes.
    hand: What draws a seat's drawings: `"dealt"` (the default, the data's own), `"placed"`, `"learned"`, a run folder,
        `"module:Class"` or an object.
    drafts: From 1 (the default) to 16. A seat that fills a box first chooses among this many drawings of its word.
    sheet_size: The side of each sheet, 64 pixels by default.
    data: A file or folder of drawings, `"doodles"` or `"quickdraw"`. The default is the embedded decks, which hold
        no pixels.
    split: `"play_train"` (the default), `"play_val"`, `"play_test"` or `"all"`.
    words: A list of the words to keep. The default is all of them.
    reward: `"win"` (the default), `"progress"`, or a function of `pixo_ai.Transitions`, also as `"module:function"`.
    render_mode: `"ansi"`, `"rgb_array"`, or `"human"`, which shows every step in a window, or prints it where there
        is no display.

Observation space:
    The observation is a float32 vector of 566 numbers, and `pixo_ai.named` gives its slices: the phase, the die, the
    pawns, the doors, the eyes' five highest beliefs for each box, and how the eyes fare on the seat's own drawings.
    Seats and boxes are counted clockwise from the observer's own. `guess="words"` appends 42 word ids, and a flag for
    each box and word. The sheets are uint8 `[6, 64, 64]`, or `[18, 64, 64]` with the seat's own.
    `others_eyes="known"` then appends 11 numbers. Drafts append 784, and with the seat's own sheets, one sheet each.

Action space:
    `Discrete(40)`, which `pixo_ai.Action` lists. One more action follows for each word with `guess="words"`, and then
    one for each draft. With `door_choice="free"`, 24 come last: the doors P, I, X and O of each box. Only a few are
    legal at a time, so choose by the mask. The table makes any choice that has only one legal answer.

Rewards:
    With `reward="win"`, the winner gets 1 and each of the others `-1 / (players - 1)` when a pawn finishes. A game
    that reaches `max_turns` is truncated, and pays nothing. `reward="progress"` adds, at every step, the change in
    the seat's lead over the mean of its opponents, in laps. That lead counts as 0 once a game has terminated, so the
    undiscounted best policy stays the same. Both rewards sum to 0 over the seats.

Version history:
    v0: The first version. Settings that came later are opt-in, and change no game that is played without them.
"""


def with_shared_help(documented: Documented) -> Documented:
    """Append the settings, spaces, rewards and versions to a class's docstring."""
    documented.__doc__ = f"{inspect.cleandoc(documented.__doc__ or '')}\n{SHARED}"
    return documented
