"""A user's functions, which are shown each logged row of a training and may end it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import blamed, resolve_part


class Callbacks:
    def __init__(self, specs: Sequence[Any]) -> None:
        self.functions = []
        for part in (resolve_part("callback", spec) for spec in specs):
            function = part.build() if isinstance(part.target, type) or part.arguments else part.target
            if not callable(function):
                raise PixoError(f"the callback {part.name} cannot be called. Give a function of a row of figures.")
            self.functions.append((part.name, function))

    def __call__(self, row: Mapping[str, float]) -> str | None:
        """Show a row to all of them. Returns the name of the first that wants the training to end, if any does."""
        ending = []
        for name, function in self.functions:
            with blamed(f"the callback {name}"):
                if function(dict(row)):
                    ending.append(name)
        return next(iter(ending), None)
