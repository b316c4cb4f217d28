"""The pieces of the game, and its settings."""

from dataclasses import asdict, dataclass, fields

from pixo_ai.core.errors import PixoError, check_choice, check_integer

SEATS = 6
BOXES = 6
CARD_WORDS = 6
KEPT_WORDS = 4
FACES = "PIXO+-"
PLUS, MINUS = 4, 5
ROUND_POINTS = 4
DRAWER_POINTS = 2
NOBODY = -1
DIE, FREE = "die", "free"  # who says which door is moved

MAX_WORDS = 4096  # a box keeps one bit for each word that it has refuted
MAX_SECTOR_LENGTH = 10_000
MAX_SETTING = 10**9

COLOURS = {3: (0, 2, 4), 4: (0, 1, 3, 4), 5: (0, 1, 2, 3, 4), 6: (0, 1, 2, 3, 4, 5)}


@dataclass(frozen=True)
class Rules:
    """The number of players and the settings of the game. Environments and `compare` take each as a keyword.

    The road is a ring of six sectors. Each has one shortcut, which must save at least a step and end in its sector.

    Args:
        players: From 3 to 6.
        sector_length: The fields in a sector, from 3 to 10,000.
        shortcut_from: The field of a sector at which its shortcut starts, counted from 0.
        shortcut_to: The field at which it ends.
        drawing_turns: How many turns a box stays off the board while its drawer draws from a new card.
        max_turns: A game that has no winner after this many turns is truncated.
        wrong_guess_penalty: How many fields a wrong guess sends the guesser back. The printed game has none.
        door_choice: With `die`, a letter on the die says which door is moved, as in the printed game. With `free`,
            any letter lets the player move any door, and 24 actions follow all others.

    Raises:
        PixoError: If a value is out of range, or the shortcut does not fit its sector.

    Example:
        >>> Rules(players=3, sector_length=8).lap
        48
    """

    players: int = 4
    sector_length: int = 6
    shortcut_from: int = 2
    shortcut_to: int = 5
    drawing_turns: int = 2
    max_turns: int = 1000
    wrong_guess_penalty: int = 0
    door_choice: str = DIE

    def __post_init__(self) -> None:
        limits = {"players": (3, SEATS), "sector_length": (3, MAX_SECTOR_LENGTH), "max_turns": (1, MAX_SETTING)}
        check_choice("door_choice", self.door_choice, (DIE, FREE))
        for name in NUMBERS:
            low, high = limits.get(name, (0, MAX_SETTING))
            object.__setattr__(self, name, check_integer(name, getattr(self, name), low, high))
        if not self.shortcut_from + 2 <= self.shortcut_to < self.sector_length:
            raise PixoError(
                f"a shortcut from field {self.shortcut_from} to field {self.shortcut_to} does not fit a sector of "
                f"{self.sector_length} fields. Choose values with shortcut_from + 2 <= shortcut_to < sector_length."
            )

    @property
    def lap(self) -> int:
        """The fields from a pawn's start to its finish, by road."""
        return BOXES * self.sector_length

    @property
    def free_doors(self) -> bool:
        """Whether the player chooses the door."""
        return self.door_choice == FREE

    def settings(self) -> dict[str, int | str]:
        """The settings as a game record holds them: without `players`, and with `door_choice` only if it is free."""
        settings = asdict(self)
        del settings["players"]
        if not self.free_doors:
            del settings["door_choice"]
        return settings


RULE_NAMES = tuple(field.name for field in fields(Rules))
NUMBERS = tuple(field.name for field in fields(Rules) if field.type is int)
