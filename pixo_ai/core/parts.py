"""A user's own class, named as `module:Class`."""

import importlib
import os
import re
import sys
from typing import Any

from pixo_ai.core.errors import PixoError, suggestion

CLASS_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d]\w*")


def names_a_class(name: object) -> bool:
    return isinstance(name, str) and bool(CLASS_NAME.fullmatch(name)) and not os.path.exists(name)


def instantiate(name: str) -> Any:
    """An instance of the class, from an installed module or one in the working folder."""
    module_name, class_name = name.split(":")
    module_name = module_name.removesuffix(".py")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise PixoError(f"there is no module {module_name!r}. Run this from the folder that holds it.") from None
        raise PixoError(f"importing {module_name} raised {error!r}. Fix the module.") from error
    if not hasattr(module, class_name):
        classes = [other for other, value in vars(module).items() if isinstance(value, type)]
        raise PixoError(f"{module_name} has no class {class_name!r}. {suggestion(class_name, classes)}")
    try:
        return getattr(module, class_name)()
    except Exception as error:
        raise PixoError(f"{name}() raised {error!r}. The class must be made without arguments.") from error
