"""A backup holds the same participants and games again, often as they stood earlier. Each counts once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

# As the server names a participant or a game. A copy's name may add to it.
OWN_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
Saved = TypeVar("Saved")


def without_copies(
    saved: Iterable[Saved], name_of: Callable[[Saved], str], lines_of: Callable[[Saved], Sequence[Any]]
) -> list[Saved]:
    """The fullest copy of each, and of equal ones the first.

    Files that somebody has named themselves, such as two called `p1`, are copies only if one begins as the other does.
    """
    namesakes: dict[str, list[Saved]] = defaultdict(list)
    for one in saved:
        own = OWN_NAME.search(name_of(one))
        namesakes[own[0] if own else name_of(one)].append(one)
    kept = []
    for name, files in namesakes.items():
        distinct: list[Saved] = []
        for one in sorted(files, key=lambda one: -len(lines_of(one))):
            lines = lines_of(one)
            if not any(OWN_NAME.search(name) or lines_of(other)[: len(lines)] == lines for other in distinct):
                distinct.append(one)
        kept += distinct
    return kept
