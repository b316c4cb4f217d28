"""Sources whose drawings a program makes, in place of files that are read.

Such a program belongs to a later folder, which this one cannot import. `pixo_ai/__init__.py` enters it here, so every
process that imports the package has it, a worker too.
"""

from collections.abc import Callable
from typing import Any

# By a source's `kind`: a function from the `Source` to a `Collection` that also iterates over its drawings.
MAKERS: dict[str, Callable[[Any], Any]] = {}
