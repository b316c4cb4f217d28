"""What a user typed, as overrides that Hydra's grammar takes."""

import os
import re
from collections.abc import Sequence

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.source import is_a_path_first
from pixo_ai.harness.options import AGENTS
from pixo_ai.runs.compose import check_key
from pixo_ai.runs.defaults import keys_of, keys_that_name
from pixo_ai.runs.tasks import own_keys

GROUPS = {
    "train": ("task", "experiment", "setting", "data"),
    "compare": ("task", "setting", "data"),
    "reveal": ("data",),
    "score": ("suite", "data"),
}
PATHS = ("out", "resume", "data.path", "hydra.run.dir", "hydra.sweep.dir")
NAMES = ("eyes", "data.words", "data.blocked", "ppo.start")  # and all that name agents
SWEEP_FUNCTION = re.compile(r"(choice|glob|range|interval|sort|shuffle|tag|int|float|str)\(.*\)")
QUOTED = re.compile(r"'((?:[^'\\]|\\.)*)'")
PLAIN = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z][\w.:/-]*", re.ASCII | re.IGNORECASE)
ALTERNATIVE = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]|[^,]+")


def quoted(text: str) -> str:
    """Text that Hydra takes as it is. It reads backslashes as escapes only before a quote or an interpolation."""
    text = re.sub(r"(\\*)\$\{", r"\1\1\\${", text)
    return "'" + re.sub(r"(\\*)('|$)", lambda found: 2 * found[1] + ("\\'" if found[2] else ""), text) + "'"


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _is_bare(value: str) -> bool:
    return value != "null" and not value.startswith(("'", '"')) and "${" not in value[:2]


def _quoted_names(value: str) -> str:
    if items := re.fullmatch(r"\[([^'\"]*)\]", value):
        names = [item.strip() for item in ALTERNATIVE.findall(re.sub(r"(^|,)\s+", r"\1", items[1])) if item.strip()]
        return "[" + ",".join(_quoted_names(name) if name[0] == "[" else quoted(name) for name in names) + "]"
    return quoted(value) if _is_bare(value) and not re.search(r"^\[|,", value) else value


def _value_for(command: str, key: str, value: str, sweeping: bool) -> str:
    quotable = (*PATHS, *NAMES, *keys_that_name(command, AGENTS))
    if not _is_bare(value) or key not in quotable or (key.startswith("hydra.") and "${" in value):
        return value
    if sweeping and key not in ("out", "hydra.sweep.dir") and not os.path.exists(value):
        if SWEEP_FUNCTION.fullmatch(value) or re.search("['\"]", value):
            return value
        return ",".join(map(quoted if key in PATHS else _quoted_names, ALTERNATIVE.findall(value)))
    return quoted(value) if key in PATHS else _quoted_names(value)


def _is_a_path(data: str) -> bool:
    is_preset = shipped(f"configs/data/{data}.yaml").exists() and not is_a_path_first(data)
    return os.path.exists(os.path.expanduser(data)) and not is_preset


def checked_overrides(command: str, overrides: Sequence[str], sweeping: bool = False) -> list[str]:
    """Name the nearest valid key for a mistyped one, and quote paths and names that Hydra's grammar would trip on."""
    tasks = [task for text in overrides if key_of(text) == "task" for task in text.partition("=")[2].split(",")]
    own = own_keys([task.strip("'\"") for task in tasks], [*keys_of(command), *GROUPS[command]])
    checked = []
    for override in overrides:
        key = key_of(override)
        value = override.partition("=")[2]
        if key.startswith("hydra"):
            checked.append(f"{key}={_value_for(command, key, value, sweeping)}" if key in PATHS else override)
            continue
        if "=" not in override:
            advice = suggestion(key.lstrip("-"), keys_of(command)) or f"See `pixo {command} --help`."
            raise PixoError(f"{override!r} is not of the form key=value. {advice}")
        key = own.get(key, key)
        check_key(command, key, [*GROUPS[command], *own])
        if key == "data" and (_is_a_path(value) or (sweeping and all(map(_is_a_path, value.split(","))))):
            checked += ["data=folder", f"data.path={_value_for(command, 'data.path', value, sweeping)}"]
        elif key.startswith("parts."):
            checked.append(f"++{key}={value}")  # whether or not a preset has defined it
        else:
            checked.append(f"{key}={_value_for(command, key, value, sweeping)}")
    return checked


def as_typed(command: str, override: str) -> str:
    """An override without the quotes that a user need not type, since Hydra does without or the command adds them."""
    key, sign, value = override.partition("=")
    bare = QUOTED.sub(r"\1", value)
    if key_of(override).startswith("hydra") or bare == value:
        return override
    if _value_for(command, key_of(override), bare, sweeping=False) == value:
        return key + sign + bare
    return key + sign + QUOTED.sub(lambda found: found[1] if PLAIN.fullmatch(found[1]) else found[0], value)


def with_config_dirs(overrides: Sequence[str], folders: Sequence[str]) -> list[str]:
    """Add folders of a user's own config files to Hydra's search path, where a sweep's jobs find them too."""
    for folder in folders:
        if not os.path.isdir(os.path.expanduser(folder)):
            raise PixoError(f"there is no folder {folder} of config files. Check the path.")
    if not folders:
        return list(overrides)
    given = [part.partition("=")[2].strip("[]") for part in overrides if key_of(part) == "hydra.searchpath"]
    places = [quoted(f"file://{os.path.abspath(os.path.expanduser(folder))}") for folder in folders]
    others = [part for part in overrides if key_of(part) != "hydra.searchpath"]
    return [*others, f"hydra.searchpath=[{','.join(filter(None, places + given))}]"]
