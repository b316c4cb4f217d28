"""Find the data files in a folder or an archive, and read each with the word that its path gives."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from pixo_ai.core.errors import PixoError
from pixo_ai.drawings.class_names import CARDS, cards_for, class_names_for
from pixo_ai.drawings.drawing import DataError, Drawing, NoDrawingError
from pixo_ai.drawings.formats.text import has_only_word
from pixo_ai.drawings.naming import PathWords
from pixo_ai.drawings.parsing import FORMS, kind_of, parse, suffix_of
from pixo_ai.drawings.picture_labels import LABEL_FILES, PictureLabels
from pixo_ai.drawings.trees import DAMAGED, PACKING_FAULTS, Folder, archive_at, decompressed

PAPERWORK = re.compile(r"readme.*|licen[cs]e.*|thumbs\.db|desktop\.ini|.*\.(md|txt)", re.IGNORECASE)
OUR_RECORDS = (b'{"event": ', b'{"format": ')  # `pixo play` keeps games and studies beside people's drawings


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn a fault in reading a file into an error that names it."""
    try:
        yield
    except DataError as error:
        raise (NoDrawingError if isinstance(error, NoDrawingError) else DataError)(f"{path}: {error}") from None
    except PACKING_FAULTS:
        raise DataError(f"{path}: {DAMAGED}") from None
    except OSError as error:
        if error.errno is None:  # as bzip2 reports damage
            raise DataError(f"{path}: {DAMAGED}") from None
        raise DataError(f"cannot read {path}: {error.strerror}. Check the file and its permissions.") from None


def _is_our_record(path: Path) -> bool:
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with blaming(path), path.open("rb") as stream:
        return stream.read(12).startswith(OUR_RECORDS)


class DataFile:
    """A file that may hold drawings, on disk or in an archive."""

    def __init__(self, path: Path, listing: "Listing") -> None:
        self.path, self.listing, self.tree = path, listing, listing.tree
        self.kind = kind_of(path)

    @cached_property
    def naming(self) -> tuple[str, str]:
        """The word of its drawings that name none themselves, and where that comes from."""
        if self.kind not in ("picture", "SVG"):
            return self.listing.words.of_file(self.path)
        with blaming(self.path):
            return self.listing.labels.of(self.path) or self.listing.words.of_picture(self.path)

    @property
    def word(self) -> str:
        return self.naming[0]

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        with blaming(self.path), self.tree.open(self.path) as stream:
            yield decompressed(stream, self.tree.allowance_of(self.path))

    def drawings(self) -> Iterator[Drawing]:
        word, word_from = self.naming
        class_names, file = partial(class_names_for, self.path.parent, self.tree), str(self.path)
        with self._opened() as stream:
            for drawing in parse(stream, suffix_of(self.path), word, class_names, self.tree.allowance_of(self.path)):
                drawing.file, drawing.word_from = file, drawing.word_from or word_from
                yield drawing

    def has_only(self, word: str) -> bool:
        """Whether all its drawings surely have this word, so that a large file need not be read to its end."""
        if suffix_of(self.path) in (".bin", ".npy"):
            return True
        if suffix_of(self.path) not in (".ndjson", ".jsonl", ".csv") or type(self.tree) is not Folder:
            return False
        with self._opened() as stream:
            return has_only_word(stream, word)


class Listing:
    """A tree's data files, and the others.

    Args:
        tree: A folder or an archive.
        paths: Just these files of it, whatever their names.
    """

    def __init__(self, tree: Folder, paths: list[Path] | None = None) -> None:
        self.tree, self.words, self.labels = tree, PathWords(tree), PictureLabels(tree)
        self.others: list[Path] = []
        if paths is None:
            found = [path for path in tree.files() if path.name not in CARDS]
            paths = [path for path in found if kind_of(path) and not _is_our_record(path)]
            self.others = sorted(path for path in set(found) - set(paths) if not PAPERWORK.fullmatch(path.name))
        self.files = [DataFile(path, self) for path in paths]

    def side_files(self) -> list[Path]:
        """The files that may name its drawings' words."""
        folders = sorted({file.path.parent for file in self.files})
        labels = [above / name for folder in folders for above in (folder, folder.parent) for name in LABEL_FILES]
        cards = [card for folder in folders for card in cards_for(folder, self.tree)]
        return list(dict.fromkeys([*cards, *filter(self.tree.has, labels)]))


def listing_of(path: Path) -> Listing:
    """The data files of a folder, or just the file that is named."""
    if path.is_file():
        return Listing(Folder(path), [path])
    if not path.is_dir():
        raise PixoError(f"there is no file or folder {path}. Check the path, or get drawings with `pixo fetch`.")
    listing = Listing(Folder(path))
    if not listing.files:
        example = f", only files such as {listing.others[0].name}" if listing.others else ""
        raise PixoError(f"{path} holds no drawings{example}. Give {FORMS}.")
    return listing


@contextmanager
def unpacked(file: DataFile) -> Iterator[Listing | None]:
    """What a file on disk holds, if it is an archive."""
    if file.kind not in ("archive", None) and suffix_of(file.path) != ".npz":
        yield None
        return
    with ExitStack() as opened:
        with blaming(file.path):
            archive = opened.enter_context(archive_at(file.path))
        yield None if archive is None else Listing(archive)
