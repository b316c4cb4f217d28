"""The four doors over a sheet. A set of them is a mask of 4 bits, and is called a view."""

from pixo_ai.core.errors import PixoError, check_integer

DOORS = 4
ALL_DOORS = 0b1111
VIEWS = 16
LETTERS = "PIXO"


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
