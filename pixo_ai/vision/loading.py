"""Find eyes by name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.errors import PixoError, suggestion
from pixo_ai.core.parts import instantiate, names_a_class
from pixo_ai.core.paths import shipped

if TYPE_CHECKING:
    from pixo_ai.vision.classifier import Classifier

DEFAULT_EYES = "sharp"
EMBEDDED_EYES = (DEFAULT_EYES, "weak")
EYES_FILE = "eyes.safetensors"


def embedded_file(eyes: str, name: str) -> Path:
    return shipped(f"data/embedded/{eyes}/{name}.safetensors")


def is_embedded(eyes: Any) -> bool:
    return isinstance(eyes, str) and eyes in EMBEDDED_EYES


def name_of(eyes: Any) -> str:
    return os.fspath(eyes) if isinstance(eyes, str | os.PathLike) else type(eyes).__name__


def eyes_file(eyes: Any) -> Path | None:
    """The file of our own kind of eyes; None for an object or a class."""
    if is_embedded(eyes):
        return embedded_file(eyes, "eyes")
    if isinstance(eyes, list | tuple | int | float):
        raise PixoError(f"eyes={eyes} names no eyes. Give sharp, weak, a run folder or module:Class.")
    if names_a_class(eyes) or not isinstance(eyes, str | os.PathLike):
        return None
    path = Path(eyes).expanduser()
    if not path.exists():
        raise PixoError(
            f"there are no eyes {str(eyes)!r}. {suggestion(eyes, EMBEDDED_EYES)} A run folder or module:Class "
            "will do too."
        )
    return path / EYES_FILE if path.is_dir() else path


def load_classifier(eyes: Any = DEFAULT_EYES) -> "Classifier":
    """The embedded eyes, those of a run folder, or a researcher's own as an object or `module:Class`."""
    from pixo_ai.vision.classifier import Classifier, ForeignEyes

    eyes = DEFAULT_EYES if eyes is None else eyes
    if path := eyes_file(eyes):
        from pixo_ai.vision.eyes import Eyes

        return Eyes.load(path)
    model = instantiate(eyes) if isinstance(eyes, str) else eyes
    return model if isinstance(model, Classifier) else ForeignEyes(model)
