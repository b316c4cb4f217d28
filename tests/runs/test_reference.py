"""The API reference, and the docstrings that it is made of."""

import inspect
import re

import pixo_ai
from pixo_ai.core.paths import shipped
from scripts import write_api


def test_the_reference_is_what_the_docstrings_say():
    assert shipped("docs/api.md").read_text(encoding="utf-8") == write_api.page(), "run python scripts/write_api.py"


def test_every_public_name_is_in_it_with_all_its_arguments():
    things = {name: thing for section in write_api.public_things().values() for name, thing in section.items()}
    assert set(pixo_ai.__all__) - set(things) == {"pixo_v0", "plots"}
    for name, thing in list(things.items()):
        things |= {f"{name}.{key}": one for key, one in write_api.members(thing).items() if inspect.isroutine(one)}
    missing = [
        f"{name}({parameter.name})"
        for name, thing in things.items()
        for parameter in write_api.parameters_of(thing)
        if not re.search(rf"\b{parameter.name}(, \w+)*:", thing.__doc__)
    ]
    assert missing == []
    assert all(thing.__doc__ for thing in things.values())
