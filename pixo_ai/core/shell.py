"""Commands that we suggest, written so that this system's shell takes each argument as it is."""

import re
import shlex
import sys

SAFE_ON_WINDOWS = re.compile(r"[\w.\-+=:/\\]+")


def _for_windows(argument: str) -> str:
    """`subprocess.list2cmdline` quotes only for spaces, and would leave `&` and `,` to the shell."""
    if SAFE_ON_WINDOWS.fullmatch(argument):
        return argument
    return '"' + re.sub(r'(\\*)("|$)', lambda found: 2 * found[1] + ('""' if found[2] else ""), argument) + '"'


def _for_posix(argument: str) -> str:
    """`shlex` writes each single quote as five signs, where double quotes around the whole would do."""
    if "'" in argument and not re.search(r'["$`\\!]', argument):
        return f'"{argument}"'
    return shlex.quote(argument)


def command_line(*arguments: str) -> str:
    """A `pixo` command with these arguments."""
    quote = _for_windows if sys.platform == "win32" else _for_posix
    return " ".join(["pixo", *map(quote, arguments)])
