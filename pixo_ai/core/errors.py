"""Errors and notices that are meant for a user, and so name the cause and the fix."""

import difflib
import math
import re
import warnings
from collections.abc import Iterable
from numbers import Integral

FAULTS = (Exception, SystemExit)  # of a user's code, whose sys.exit() must not pass for the end of a run


class PixoError(ValueError):
    """Bad input. Its message names the cause and the fix, and the commands print it without a traceback."""


class IllegalActionError(PixoError):
    """An action that the rules do not allow now. The game is as it was."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index  # of the action, in a batch


class PausedError(PixoError):
    """The work cannot go on now, but can later, as when a server is down. If an agent raises it, a run can resume."""


class PixoWarning(UserWarning):
    """Something that a user should know before they trust a result."""


def notify(message: str) -> None:
    # From one place, so that Python's default filter shows each message once, whichever way led to it.
    warnings.warn(message, PixoWarning, stacklevel=1)


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence with the nearest valid name, and all of them if they are few."""
    names = {other.lower(): other for other in known}
    few = len(names) <= 12
    nearest = difflib.get_close_matches(str(name).lower()[:100], names, n=1, cutoff=0.5 if few else 0.7)
    sentences = [f"Did you mean {names[match]!r}?" for match in nearest]
    if few:
        sentences.append(f"Choose from: {', '.join(names.values())}.")
    return " ".join(sentences)


def check_choice(what: str, name: object, known: Iterable[str]) -> str:
    known = list(known)
    if not isinstance(name, str) or name not in known:
        raise PixoError(f"unknown {what} {name!r}. {suggestion(name, known)}")
    return name


def check_integer(what: str, value: object, low: int, high: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    number = int(value) if whole else low - 1  # type: ignore[call-overload]
    if number < low or (high is not None and number > high):
        allowed = f"of {low} or more" if high is None else f"from {low} to {high}"
        raise PixoError(f"{what} must be a whole number {allowed}, not {value!r}.")
    return number


def check_number(what: str, value: object, low: float, high: float = math.inf) -> float:
    if not isinstance(value, int | float) or isinstance(value, bool) or not low <= value <= high or math.isinf(value):
        allowed = f"of {low} or more" if math.isinf(high) else f"from {low} to {high}"
        raise PixoError(f"{what} must be a number {allowed}, not {value!r}.")
    return float(value)


def check_flag(what: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise PixoError(f"{what} must be true or false, not {value!r}.")
    return value


def check_device(name: object) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]{1,4})?", str(name)):
        raise PixoError(f"device must be auto, cpu, cuda, cuda:N or mps, not {name!r}.")
    return str(name)


def some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
