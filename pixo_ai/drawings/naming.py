"""The word that a file's path gives its drawings, if they name none themselves. `docs/forms.md` states the rule."""

import os
import re
from collections import Counter
from pathlib import Path

from pixo_ai.drawings.trees import ARCHIVE, Folder
from pixo_ai.drawings.words import is_google_word, spelling, word_in_name, word_key

FROM_NAME, FROM_FOLDER = "the file's name", "the folder"
TRAIN = "train"  # a split, and also a word of Quick, Draw!
HELD_OUT = r"test(ing)?|val|valid(ation)?|dev|eval|eyes val|play (val|test)"
SPLIT = rf"{HELD_OUT}|train(ing)?|(eyes|play) train"
NO_WORD = re.compile(
    rf"(({SPLIT}|(img|image|pic|picture|photo|scan|drawing|sketch|sketche|doodle|stroke|bitmap|canva|signature|data"
    r"|dataset|set|part|batch|shard|chunk|export|output|sample|file|png|jpe?g|svg|json)s?|untitled|dsc|pxl|raw"
    r"|simplified|default|screen ?shot.*|(?=.*\d)[0-9a-f]{4,}|\d+)( |$))*"
)
NUMBER = re.compile(r"^\d+[ .-]+|([ .-]*(\d+|\(\d+\)|(?<=\d[ -])of|\bcopy))$", re.IGNORECASE)
SPLIT_AFFIX = re.compile(rf"^({SPLIT})[ .-]|[ .-]({SPLIT})$", re.IGNORECASE)


def less_number(name: str) -> str:
    """`house` for `house 0015`, `house (2)`, `12 house` and `house-00000-of-00004`."""
    while (shorter := NUMBER.sub("", name, count=1).strip()) != name:
        name = shorter
    without_split = SPLIT_AFFIX.sub("", name, count=1)
    return spelling(without_split if is_google_word(without_split) else name)


def _says_nothing(name: str) -> bool:
    return bool(NO_WORD.fullmatch(word_key(name)))


def _folder_word(folder: Path) -> str:
    return spelling(ARCHIVE.sub("", folder.name).replace("_", " "))


class PathWords:
    """The words of a tree's files. A name is judged by the names beside it too."""

    def __init__(self, tree: Folder) -> None:
        self.tree, self.root = tree, Path(os.path.abspath(tree.root))
        self._stems: dict[Path, Counter[str]] = {}

    def of_picture(self, path: Path) -> tuple[str, str]:
        """The word of a file that holds one picture, and where it comes from."""
        path = Path(os.path.abspath(path))
        name, folder = word_in_name(path), self._folder_of(path)
        stem, folder_word = less_number(name), _folder_word(folder)
        is_word, stems = self._is_google_word(stem, path), self._stems_in(path.parent)
        is_mixed = len(stems) > 1 and not self._is_below_root(folder)
        if is_google_word(folder_word) and folder_word != TRAIN:
            is_named = is_mixed and is_word and all(map(is_google_word, stems))
        else:
            is_named = is_word or (is_mixed and stem != name and not _says_nothing(stem))
        return (stem, FROM_NAME) if is_named or not folder_word else (folder_word, FROM_FOLDER)

    def of_file(self, path: Path) -> tuple[str, str]:
        """The word of any other file, and where it comes from."""
        path = Path(os.path.abspath(path))
        name, folder = word_in_name(path), self._folder_of(path)
        stem, folder_word = less_number(name), _folder_word(folder)
        if self._is_google_word(stem, path):
            return stem, FROM_NAME
        is_json, is_below = path.suffix.lower() == ".json", self._is_below_root(folder)
        if name.isdecimal() and not (is_json or is_below or is_google_word(folder_word)):
            return name, FROM_NAME  # as in a folder of digits
        is_unnamed = _says_nothing(name) or _says_nothing(stem)
        if folder_word and (is_unnamed or (is_json and is_below and is_google_word(folder_word))):
            return folder_word, FROM_FOLDER
        is_numbered = self._stems_in(path.parent)[stem] > 1 or re.search(r"\b0\d", name)
        return (stem if stem and is_numbered else name), FROM_NAME

    def _is_below_root(self, folder: Path) -> bool:
        return self.root in folder.parents

    def _stems_in(self, folder: Path) -> Counter[str]:
        if folder not in self._stems:
            names = [name for name in self.tree.names_in(folder) if not name.lower().endswith((".md", ".txt"))]
            self._stems[folder] = Counter(less_number(word_in_name(Path(name))) for name in names)
        return self._stems[folder]

    def _is_google_word(self, word: str, path: Path) -> bool:
        """`train` is a split beside `test` or in a word's folder, unless other words lie beside it."""
        if word != TRAIN:
            return is_google_word(word)
        beside = self._stems_in(path.parent).keys() - {TRAIN}
        if any(map(is_google_word, beside)):
            return True
        above = _folder_word(path.parent)
        is_in_a_word = is_google_word(above) and above != TRAIN
        return not is_in_a_word and not any(re.fullmatch(HELD_OUT, word_key(name)) for name in beside)

    def _folder_of(self, path: Path) -> Path:
        """The nearest folder whose name may be a word."""
        for folder in path.parents:
            word = _folder_word(folder)
            if word.isdecimal() or not _says_nothing(word) or self._is_google_word(word, folder):
                is_outside = folder != self.root and not self._is_below_root(folder)
                return path.parent if is_outside and not is_google_word(word) else folder
        return path.parent
