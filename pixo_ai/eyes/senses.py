"""What the settings of a seat share in both tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from pixo_ai.core.errors import check_choice
from pixo_ai.eyes.no_eyes import implied_by, is_no_eyes
from pixo_ai.eyes.sheets import check_sheet_size


class Seeing:
    """The base of a frozen dataclass that has `eyes`, `guess`, `observe` and `sheet_size`."""

    eyes: Any
    sheet_size: int

    def _settle(self, modes: Mapping[str, Sequence[str]]) -> None:
        """Check the settings, and take those that a seat without eyes must have."""
        for name, choices in modes.items():
            check_choice(name, getattr(self, name), choices)
        object.__setattr__(self, "sheet_size", check_sheet_size(self.sheet_size))
        for name, mode in implied_by(self).items():
            object.__setattr__(self, name, mode)

    @property
    def has_eyes(self) -> bool:
        """Whether the seat is given a classifier's beliefs."""
        return not is_no_eyes(self.eyes)
