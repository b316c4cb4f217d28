"""The names of class numbers, from what comes with a dataset. Our own order of words is never assumed."""

import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from pixo_ai.core.text import as_text
from pixo_ai.drawings.drawing import DataError
from pixo_ai.drawings.trees import Folder

# Google's categories.txt is left out on purpose: Hugging Face's copy of the data has another order.
CARDS = ("dataset_info.json", "dataset_infos.json", "README.md", "class_names.txt", "classes.txt")
FOLDERS_UP = 3
MAX_CARD = 4 * 2**20
MAX_NODES = 200_000
FRONT_MATTER = re.compile(r"\s*---\n(.*?)\n---", re.DOTALL)

ClassNames = Callable[[str], list[str] | None]  # from a column's name


def no_class_names(column: str) -> None:
    return None


def cards_for(folder: Path, tree: Folder) -> list[Path]:
    """The files that may name the classes of a folder's data, nearest first."""
    folder = Path(os.path.abspath(folder))
    folders = [folder, *folder.parents][:FOLDERS_UP]
    return [above / name for above in folders for name in CARDS if tree.has(above / name)]


def class_names_for(folder: Path, tree: Folder, column: str) -> list[str] | None:
    for card in cards_for(folder, tree):
        with tree.open(card) as stream:
            text = as_text(stream).read(MAX_CARD)
        if card.suffix == ".txt":
            return [line.strip() for line in text.rstrip().splitlines()]
        try:
            header = FRONT_MATTER.match(text)
            about = json.loads(text) if card.suffix == ".json" else header and yaml.load(header[1], yaml.BaseLoader)
        except (ValueError, yaml.YAMLError, RecursionError):
            raise DataError(f"{card}, which should name its classes, is damaged. Download it again.") from None
        if names := names_in_features(about, column):
            return names
    return None


def names_in_features(about: Any, column: str) -> list[str] | None:
    """A column's `ClassLabel` names, wherever they lie in Hugging Face's description of a dataset."""
    found = {names for node in islice(_objects(about), MAX_NODES) if (names := _names(node, column))}
    if len(found) > 1:
        raise DataError(f'its description has several lists of names for "{column}". Keep only the right one.')
    return list(found.pop()) if found else None


def _objects(about: Any) -> Iterator[dict[Any, Any]]:
    due = [about]
    seen = set()
    while due:
        node = due.pop()
        if isinstance(node, dict | list) and id(node) not in seen:
            seen.add(id(node))
            due += node.values() if isinstance(node, dict) else node
            if isinstance(node, dict):
                yield node


def _names(node: dict[Any, Any], column: str) -> tuple[str, ...] | None:
    feature = node.get("dtype", node.get("type")) if node.get("name") == column else node.get(column)
    feature = feature.get("class_label", feature) if isinstance(feature, dict) else None
    names = feature.get("names") if isinstance(feature, dict) else None
    if isinstance(names, dict):
        names = [names.get(str(number)) for number in range(len(names))]
    return tuple(names) if isinstance(names, list) and all(isinstance(name, str) for name in names) else None
