"""Find eyes by name."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.arrays import fingerprint, load_arrays, read_header
from pixo_ai.core.errors import PixoError
from pixo_ai.core.models import model_named, shipped_parts
from pixo_ai.core.parts import Named, Part, name_of, resolve_part
from pixo_ai.drawings.patterns import QUADRANTS, Pattern, restore_pattern
from pixo_ai.eyes.no_eyes import is_no_eyes
from pixo_ai.nn.choice import chosen_device, using_device

if TYPE_CHECKING:
    from pixo_ai.eyes.classifier import Classifier

DEFAULT_EYES = "sharp"
BEST_EYES = "keen"  # for people's own drawings. The environments keep `sharp`, so that published figures repeat
EMBEDDED_EYES = (DEFAULT_EYES, "weak", BEST_EYES)
# A default never changes its weights, so one that gets a second version is named here with its first.
PATTERN_EYES = {"grid4": "light_grid4.v1", "strokes": "sharp_strokes"}
ZERO_SHOT = "pixo_ai.eyes.zero_shot:ZeroShotEyes"
ZERO_SHOT_MODELS = {"siglip": "google/siglip-base-patch16-224", "clip": "openai/clip-vit-base-patch32"}
AND = "+"  # between the names of eyes that are combined
CALIBRATED = "+calibrated"  # ends the name of eyes that are calibrated on the eyes_val of the drawings in use
EYES_FILE = "eyes.safetensors"


@dataclass(frozen=True)
class Combination(Named):
    """Eyes that are combined, each as a part is named."""

    name: str
    members: tuple[Any, ...]


def names_in(name: str) -> list[str]:
    """Of the eyes that a name combines, or else just that name, without any `+calibrated`. A path may hold a `+`."""
    name = name.removesuffix(CALIBRATED)
    return [name] if os.path.exists(os.path.expanduser(name)) else name.split(AND)


def combination_of(name: str, look_up: Callable[[str], Any] = str) -> Combination:
    """What `a+b` names. `look_up` finds a part by its name."""
    names = names_in(name)
    if CALIBRATED.removeprefix(AND) in names or "" in names or len(set(names)) < len(names):
        raise PixoError(f"eyes={name} must name each of its eyes once, and any {CALIBRATED} last, as keen+siglip does.")
    return Combination(name, tuple(map(look_up, names)))


def members_of(eyes: Any) -> tuple[Any, ...]:
    """Those that some eyes combine, or else just themselves."""
    if isinstance(eyes, str) and len(names_in(eyes)) > 1:
        eyes = combination_of(eyes)
    return eyes.members if isinstance(eyes, Combination) else (eyes,)


def is_combined(eyes: Any) -> bool:
    return len(members_of(eyes)) > 1


def embedded_file(eyes: str, name: str) -> Path:
    """The file of some shipped eyes, or of their deck of a split."""
    return model_named(eyes).path.with_name(f"{name}.safetensors")


def is_embedded(eyes: Any) -> bool:
    return isinstance(eyes, str) and eyes in shipped_parts("eyes")


def asks_calibration(eyes: Any) -> bool:
    return eyes is not None and name_of(eyes).endswith(CALIBRATED)


def with_calibration(eyes: Any) -> Any:
    if asks_calibration(eyes):
        return eyes
    name = name_of(eyes) + CALIBRATED
    if isinstance(eyes, Part | Combination):
        return replace(eyes, name=name)
    return name if isinstance(eyes, str) else Part(name, eyes)


def eyes_part(eyes: Any) -> Part:
    """Of eyes that are not combined."""
    if is_no_eyes(eyes):
        raise PixoError(f"eyes=none is a seat without a classifier, and this needs one. Try eyes={DEFAULT_EYES}.")
    built_in: dict[str, Any] = shipped_parts("eyes")
    if isinstance(eyes, str):
        eyes = Part(eyes, eyes.removesuffix(CALIBRATED))
    built_in |= dict.fromkeys(ZERO_SHOT_MODELS, ZERO_SHOT)
    part = resolve_part("eyes", DEFAULT_EYES if eyes is None else eyes, built_in, stored=True)
    if model := ZERO_SHOT_MODELS.get(part.reference or ""):
        return replace(part, arguments={"model": model, **part.arguments})
    return part


def eyes_file(eyes: Any) -> Path | None:
    """The file of our own kind of eyes; None for an object, a class, a combination or no eyes."""
    if is_combined(eyes) or is_no_eyes(eyes):
        return None
    part = eyes_part(eyes)
    if not isinstance(part.target, Path):
        return None
    path = part.build()
    return path / EYES_FILE if path.is_dir() else path


def _check_pattern(eyes: Any, trained_for: Pattern, pattern: Pattern) -> None:
    if trained_for != pattern:
        shipped_eyes = DEFAULT_EYES if pattern == QUADRANTS else PATTERN_EYES.get(pattern.name)
        raise PixoError(
            f"the eyes {name_of(eyes)} were trained for pattern={trained_for.name}, and cannot read {pattern.name}. "
            + (
                f"Use eyes={model_named(shipped_eyes).name}."
                if shipped_eyes
                else "Train some with `pixo train experiment=eyes pattern=...`."
            )
        )


def eyes_for(pattern: Pattern, eyes: Any = None) -> Any:
    """The eyes that were named, or else ours for the pattern. Ours are refused if they were trained for another."""
    if eyes is None:
        ours = (name for own, name in PATTERN_EYES.items() if restore_pattern(own) == pattern)
        eyes = next(ours, DEFAULT_EYES)
    if is_combined(eyes):
        for member in members_of(eyes):
            eyes_for(pattern, member)
    if path := eyes_file(eyes):
        header = read_header(path, "eyes")
        try:
            trained_for = restore_pattern(header["shape"]["pattern"])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise PixoError(f"{path} is damaged. Copy or train the eyes again.") from None
        _check_pattern(eyes, trained_for, pattern)
    return eyes


def described_eyes(eyes: Any) -> dict[str, Any] | None:
    """What a manifest records of a user's own eyes. Ours are known by the hash in their decks."""
    if is_no_eyes(eyes):
        return None
    if is_combined(eyes):
        members = {name_of(member): described_eyes(member) for member in members_of(eyes)}
        return {"target": name_of(eyes), "arguments": members, "hash": fingerprint(members)}
    return None if eyes_file(eyes) else eyes_part(eyes).described()


def definition_hashes(eyes: Any) -> list[str]:
    """Of the classes and functions that make some eyes, with their arguments."""
    return [part.described()["hash"] for part in map(eyes_part, members_of(eyes)) if part.is_definition]


def source_hashes(eyes: Any) -> dict[str, str]:
    described = described_eyes(eyes)
    return {f"source ({name_of(eyes)})": described["hash"]} if described else {}


def load_classifier(eyes: Any = DEFAULT_EYES, device: str | None = None) -> "Classifier":
    """Load eyes, to ask them about drawings.

    Args:
        eyes: `sharp`, `keen`, `weak`, `light_grid4`, `sharp_strokes`, `siglip`, `clip`, a run of `experiment=eyes`,
            your own as `module:Class` or an object, or several names joined as in `keen+siglip`. Ours may have a
            version, as in `light_grid4.v1`.
        device: `cpu`, `auto`, `cuda`, `cuda:N` or `mps`. By default the CPU, or the command's `device`.

    Returns:
        Eyes with `words`, and `predict(drawings, doors)`, which gives probabilities `[drawings, words]`.

    Example:
        >>> pixo_ai.load_classifier("weak").predict([[[[0, 255], [0, 0]]]], doors="PI").shape
        (1, 345)
    """
    if asks_calibration(eyes):
        raise PixoError(
            f"{name_of(eyes)} needs drawings to be calibrated on, and has none here. Leave out {CALIBRATED}."
        )
    return uncalibrated(eyes, device)


def _stored_eyes(path: Path, device: str) -> "Classifier":
    from pixo_ai.eyes.ensemble import Ensemble
    from pixo_ai.eyes.eyes import Eyes
    from pixo_ai.nn.devices import pick_device

    arrays, header = load_arrays(path, "eyes")
    try:
        eyes = Ensemble.restored(arrays, header) if "members" in header else Eyes.restored(arrays, header)
    except PixoError:  # such as a user's network whose module is missing
        raise
    except (LookupError, TypeError, ValueError, RuntimeError):
        raise PixoError(f"the weights in {path} do not fit its network. Copy or train the eyes again.") from None
    return eyes.to(pick_device(device))


def uncalibrated(eyes: Any, device: str | None = None, pattern: Pattern | None = None) -> "Classifier":
    """The eyes as they come. A user's own have their sheets covered by `pattern`."""
    from pixo_ai.eyes.classifier import Classifier, ForeignEyes
    from pixo_ai.eyes.combined import CombinedEyes
    from pixo_ai.eyes.slow import SlowEyes

    if is_combined(eyes):
        return CombinedEyes(name_of(eyes), [uncalibrated(member, device, pattern) for member in members_of(eyes)])
    if path := eyes_file(eyes):
        return _stored_eyes(path, device or chosen_device())
    with using_device(device or chosen_device()):
        model = eyes_part(eyes).build()
    if not isinstance(model, Classifier):
        if getattr(model, "is_slow", False) is True:
            return SlowEyes(model, pattern, *definition_hashes(eyes))
        return ForeignEyes(model, pattern)
    _check_pattern(eyes, model.pattern, pattern or model.pattern)
    return model
