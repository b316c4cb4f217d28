"""Splits that a data set brings, as the folders that its files lie in."""

from pathlib import Path

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.splits import SPLITS
from pixo_ai.drawings.words import word_key

USUAL_NAMES = {
    "eyes_train": ("train", "training"),
    "eyes_val": ("val", "valid", "validation", "dev"),
    "play_test": ("test", "testing"),
}
SPLIT_OF_FOLDER = {word_key(name): split for split in SPLITS for name in (split, *USUAL_NAMES.get(split, ()))}
ALSO_A_WORD = "train"


def split_of_file(file: Path, root: Path) -> int:
    """The index in `SPLITS` that the outermost such folder between `root` and the file names."""
    folders = [word_key(name) for name in file.parent.relative_to(root).parts] if file != root else []
    named = [name for name in folders if name in SPLIT_OF_FOLDER]
    if not named:
        raise PixoError(
            f"with data.split_by=folders, each file of {root} must lie in a folder that is called train, val, test or "
            f"one of {', '.join(SPLITS)}, and {file} does not. Move it, or leave data.split_by out."
        )
    split = SPLIT_OF_FOLDER[named[0]]
    if others := [name for name in named[1:] if SPLIT_OF_FOLDER[name] != split and name != ALSO_A_WORD]:
        raise PixoError(
            f"{file} lies in both {named[0]} and {others[0]}, so its split is unclear. Lay the files out as "
            "SPLIT/WORD/FILE."
        )
    return SPLITS.index(split)
