"""Records of settings. Their annotations state what is allowed, and their docstrings what each key means."""

import inspect
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, ClassVar, get_type_hints

from annotated_types import Interval

from pixo_ai.core.errors import PixoError

Share = Annotated[float, Interval(ge=0, le=1)]
Amount = Annotated[float, Interval(ge=0)]
Count = Annotated[int, Interval(ge=1)]
Seed = Annotated[int, Interval(ge=0, lt=2**63)]


class Settings:
    """The base of dataclasses whose fields pydantic checks against their annotations. A list stands for a tuple.

    What an environment takes is checked by `core.errors` instead, since pydantic would add 10 MB to every process
    that only plays.

    Attributes:
        group: What the commands put before its keys, such as `ppo.`.
        part_names: The fields that name parts.
        agent_names: Those that name agents, which may ask for a seat with `@`.
    """

    group: ClassVar[str] = ""
    part_names: ClassVar[tuple[str, ...]] = ()
    agent_names: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        from pydantic import ValidationError

        for name, adapter in _adapters(type(self)).items():  # type: ignore[arg-type]
            value = _with_tuples(getattr(self, name))
            try:
                adapter.validate_python(value, strict=True)
            except ValidationError as error:
                problem = error.errors()[0]
                rule = problem["msg"].split(" ", 1)[1]
                raise PixoError(f"{self.key_of(name)} {rule}, not {problem['input']!r}.") from None
            object.__setattr__(self, name, value)

    def key_of(self, name: str) -> str:
        """What the commands call a field."""
        return self.group + name


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if type(value) is list else value


@cache
def _adapters(kind: Any) -> dict[str, Any]:
    """For each field but those that are records, which have checked themselves."""
    from pydantic import ConfigDict, TypeAdapter

    hints = get_type_hints(kind, include_extras=True)
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    names = [field.name for field in fields(kind) if not hasattr(hints[field.name], "__dataclass_fields__")]
    return {name: TypeAdapter(hints[name], config=config) for name in names}


@cache
def meanings(owner: Any) -> dict[str, str]:
    """What the docstring of a function, or those of a class and its bases, say of each argument."""
    from docstring_parser import parse

    found = {}
    for documented in getattr(owner, "__mro__", [owner])[::-1]:
        for entry in parse(inspect.getdoc(documented) or "").params:
            if entry.args[0] == "param":
                found[entry.arg_name] = " ".join((entry.description or "").replace("`", "").split())
    return found
