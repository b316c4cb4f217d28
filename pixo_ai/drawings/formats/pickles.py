"""The arrays inside a pickled object array, as Sketch-RNN's files hold them.

No unpickler runs. We follow the opcodes that only build data, and note a call without making it.
"""

import math
import pickletools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.drawings.drawing import DataError

NAMES = re.compile(
    r"numpy(\._?core\.(multiarray|numeric))? (_reconstruct|_frombuffer|ndarray|dtype)"
    r"|_codecs encode|\w*builtin\w* bytes"
)
LITERALS = re.compile(r"(SHORT_)?(BIN)?(INT|STRING|BYTES|UNICODE|FLOAT|LONG|BYTEARRAY)\d?")
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
DAMAGED = "its object array is damaged, or holds something other than arrays of numbers. Download or save it again."


@dataclass
class Call:
    name: str
    arguments: Any
    state: Any = None


def follow(pickled: bytes) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def pop_from(first: int) -> list[Any]:
        items = stack[first:]
        del stack[first:]
        return items

    for opcode, argument, _ in pickletools.genops(pickled):
        name = opcode.name
        if name in ("BINPUT", "LONG_BINPUT", "PUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET", "GET"):
            stack.append(memo[argument])
        elif name in CONSTANTS:
            stack.append(CONSTANTS[name])
        elif name == "MARK":
            marks.append(len(stack))
        elif name.startswith("TUPLE"):
            stack.append(tuple(pop_from(marks.pop() if name == "TUPLE" else -int(name[-1]))))
        elif name == "EMPTY_LIST":
            stack.append([])
        elif name in ("APPEND", "APPENDS"):
            items = pop_from(marks.pop() if name == "APPENDS" else -1)
            stack[-1].extend(items)
        elif name == "REDUCE":
            stack.append(Call(*pop_from(-2)))
        elif name == "BUILD":
            state = stack.pop()
            stack[-1].state = state
        elif name in ("GLOBAL", "STACK_GLOBAL"):
            wanted = argument or " ".join(pop_from(-2))
            if not NAMES.fullmatch(wanted):
                raise DataError(
                    f"it holds a pickle that would run {wanted[:80]!r}. Nothing was run. Do not use this file."
                )
            stack.append(wanted.split()[1])
        elif LITERALS.fullmatch(name):
            stack.append(argument)
        elif name not in ("PROTO", "FRAME", "STOP"):
            raise DataError(DAMAGED)
    return stack.pop()


def _numbers(call: Call) -> np.ndarray:
    if call.name == "_frombuffer":
        content, dtype, shape, order = call.arguments
    else:
        _, shape, dtype, is_fortran, content = call.state
        order = "F" if is_fortran else "C"
    if isinstance(content, Call):
        content = content.arguments[0] if content.arguments else b""
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|=][iuf][1248]", code) or math.prod(map(int, shape[:4])) > len(content):
        raise DataError(DAMAGED)
    raw = content.encode("latin-1") if isinstance(content, str) else content
    return np.frombuffer(raw, code).reshape(shape, order=order)


def arrays_in(pickled: bytes) -> list[np.ndarray]:
    try:
        return [_numbers(entry) for entry in follow(pickled).state[4]]
    except DataError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise DataError(DAMAGED) from None
