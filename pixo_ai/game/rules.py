"""The pieces of the game, and its settings."""

from dataclasses import asdict, dataclass, fields

from pixo_ai.core.errors import PixoError, check_integer

SEATS = 6
BOXES = 6
DOORS = 4
ALL_DOORS = 0b1111
VIEWS = 16
CARD_WORDS = 6
KEPT_WORDS = 4
LETTERS = "PIXO"
FACES = "PIXO+-"
PLUS, MINUS = 4, 5
ROUND_POINTS = 4
DRAWER_POINTS = 2
NOBODY = -1

MAX_WORDS = 4096  # a box keeps one bit for each word that it has refuted
MAX_SECTOR_LENGTH = 10_000
MAX_SETTING = 10**9

COLOURS = {3: (0, 2, 4), 4: (0, 1, 3, 4), 5: (0, 1, 2, 3, 4), 6: (0, 1, 2, 3, 4, 5)}


@dataclass(frozen=True)
class Rules:
    players: int = 4
    sector_length: int = 6
    shortcut_from: int = 2
    shortcut_to: int = 5
    drawing_turns: int = 2
    max_turns: int = 1000
    wrong_guess_penalty: int = 0

    def __post_init__(self) -> None:
        limits = {"players": (3, SEATS), "sector_length": (3, MAX_SECTOR_LENGTH), "max_turns": (1, MAX_SETTING)}
        for name in RULE_NAMES:
            low, high = limits.get(name, (0, MAX_SETTING))
            object.__setattr__(self, name, check_integer(name, getattr(self, name), low, high))
        if not self.shortcut_from + 2 <= self.shortcut_to < self.sector_length:
            raise PixoError(
                f"a shortcut from field {self.shortcut_from} to field {self.shortcut_to} does not fit a sector of "
                f"{self.sector_length} fields. Choose values with shortcut_from + 2 <= shortcut_to < sector_length."
            )

    @property
    def lap(self) -> int:
        return BOXES * self.sector_length

    def settings(self) -> dict[str, int]:
        """The six settings, as a game record holds them."""
        return {name: value for name, value in asdict(self).items() if name != "players"}


RULE_NAMES = tuple(field.name for field in fields(Rules))


def door_letters(doors: int) -> str:
    return "".join(letter for door, letter in enumerate(LETTERS) if doors >> door & 1)


def parse_doors(doors: int | str) -> int:
    """A set of doors as a 4-bit mask, from a mask or from letters such as "PI"."""
    if not isinstance(doors, str):
        return check_integer("doors", doors, 0, ALL_DOORS)
    if doors.isdecimal():
        return parse_doors(int(doors[:10]))
    if set(doors.upper()) - set(LETTERS):
        raise PixoError(f"{doors!r} is not a set of doors. Give the open ones as letters from PIXO, such as PI.")
    return sum(1 << LETTERS.index(letter) for letter in set(doors.upper()))
