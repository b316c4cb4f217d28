"""Find eyes by name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.parts import Part, name_of, resolve_part
from pixo_ai.core.paths import shipped
from pixo_ai.nn.choice import chosen_device

if TYPE_CHECKING:
    from pixo_ai.vision.classifier import Classifier

DEFAULT_EYES = "sharp"
EMBEDDED_EYES = (DEFAULT_EYES, "weak")
EYES_FILE = "eyes.safetensors"


def embedded_file(eyes: str, name: str) -> Path:
    return shipped(f"data/embedded/{eyes}/{name}.safetensors")


def is_embedded(eyes: Any) -> bool:
    return isinstance(eyes, str) and eyes in EMBEDDED_EYES


def eyes_part(eyes: Any) -> Part:
    built_in = {name: embedded_file(name, "eyes") for name in EMBEDDED_EYES}
    return resolve_part("eyes", DEFAULT_EYES if eyes is None else eyes, built_in, stored=True)


def eyes_file(eyes: Any) -> Path | None:
    """The file of our own kind of eyes; None for an object or a class."""
    part = eyes_part(eyes)
    if not isinstance(part.target, Path):
        return None
    path = part.build()
    return path / EYES_FILE if path.is_dir() else path


def described_eyes(eyes: Any) -> dict[str, Any] | None:
    """What a manifest records of a user's own eyes. Ours are known by the hash in their decks."""
    return None if eyes_file(eyes) else eyes_part(eyes).described()


def source_hashes(eyes: Any) -> dict[str, str]:
    described = described_eyes(eyes)
    return {f"source ({name_of(eyes)})": described["hash"]} if described else {}


def load_classifier(eyes: Any = DEFAULT_EYES, device: str | None = None) -> "Classifier":
    """Load eyes, to ask them about drawings.

    Args:
        eyes: `sharp`, `weak`, a run of `experiment=eyes`, or your own as `module:Class` or an object.
        device: `cpu`, `auto`, `cuda`, `cuda:N` or `mps`. By default the processor, or the command's `device`.

    Returns:
        Eyes with `words`, and `predict(drawings, doors)`, which gives probabilities `[drawings, words]`.

    Example:
        >>> pixo_ai.load_classifier("weak").predict([[[[0, 255], [0, 0]]]], doors="PI").shape
        (1, 345)
    """
    from pixo_ai.vision.classifier import Classifier, ForeignEyes

    if path := eyes_file(eyes):
        from pixo_ai.nn.devices import pick_device
        from pixo_ai.vision.eyes import Eyes

        return Eyes.load(path).to(pick_device(device or chosen_device()))
    model = eyes_part(eyes).build()
    return model if isinstance(model, Classifier) else ForeignEyes(model)
