"""The words of pictures from a `metadata.csv` or `metadata.jsonl`, as in Hugging Face's image folders."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from pixo_ai.drawings.class_names import class_names_for
from pixo_ai.drawings.drawing import DataError, NoDrawingError
from pixo_ai.drawings.formats.records import WORD_KEYS
from pixo_ai.drawings.formats.tables import csv_rows
from pixo_ai.drawings.formats.text import json_records
from pixo_ai.drawings.trees import Folder
from pixo_ai.drawings.words import MAX_WORD

LABEL_FILES = ("metadata.csv", "metadata.jsonl", "labels.csv")
FILE_KEYS = ("file_name", "filename", "file", "image", "path")


class PictureLabels:
    """The labels that lie beside a tree's pictures, or one folder up."""

    def __init__(self, tree: Folder) -> None:
        self.tree = tree
        self._folders: dict[Path, dict[str, tuple[str, str]]] = {}

    def of(self, picture: Path) -> tuple[str, str] | None:
        """A picture's word, and the name of the file that gives it."""
        for folder in (picture.parent, picture.parent.parent):
            if folder not in self._folders:
                found = [folder / name for name in LABEL_FILES if self.tree.has(folder / name)]
                self._folders[folder] = {name: label for path in found for name, label in self._read(path).items()}
            if label := self._folders[folder].get(os.path.abspath(picture)):
                return label
        return None

    def _read(self, path: Path) -> dict[str, tuple[str, str]]:
        with self.tree.open(path) as stream:
            try:
                rows = list(csv_rows(stream, FILE_KEYS) if path.suffix == ".csv" else json_records(stream, False))
            except NoDrawingError:
                return {}
            except DataError as error:
                raise DataError(f"its labels in {path} cannot be read: {error}") from None
        labels, names = {}, dict[str, Any]()
        names_of = partial(class_names_for, path.parent, self.tree)
        for row, place in rows:
            fields = row if isinstance(row, dict) else {}
            name = next((fields[key] for key in FILE_KEYS if isinstance(fields.get(key), str)), None)
            key = next((key for key in WORD_KEYS if fields.get(key) not in (None, "")), None)
            if name is None or key is None:
                continue
            word = str(fields[key])
            if word.isdecimal() and len(word) < 10:
                if key not in names:
                    names[key] = names_of(key) or []
                if int(word) >= len(names[key]):  # a number without a name says less than the path
                    continue
                word = names[key][int(word)]
            if len(word) > MAX_WORD or not word.strip() or not word.isprintable():
                raise DataError(f'{path} {place}: "{key}" must be printable text of up to {MAX_WORD} characters.')
            labels[os.path.abspath(path.parent / name.replace("\\", "/"))] = (word, path.name)
        return labels
