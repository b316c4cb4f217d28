"""What the baselines know of `play_train`: shipped for our eyes, and else fitted once and cached."""

from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixo_ai.core.arrays import load_arrays, read_header, save_arrays
from pixo_ai.core.cache import cached
from pixo_ai.core.models import versions_of
from pixo_ai.drawings.patterns import PATTERNS
from pixo_ai.tasks.reveal.agents.orders import FixedViews, fit_views, prefixes
from pixo_ai.tasks.reveal.agents.stopping import StoppingChain, fit_chain
from pixo_ai.tasks.reveal.library import TrainingSet
from pixo_ai.tasks.reveal.viewers import CONFIDENCE, Viewer

if TYPE_CHECKING:
    from pixo_ai.tasks.reveal.agents.gains import GainNetwork, GainsConfig

VERSION = 2
ORDER, GAINS = "order", "gains"  # the kinds of file
# A deck's beliefs are free. A grid's are computed, so it is fitted in about a minute of one core.
DECK_BEAM, GRID_BEAM, GRID_DRAWINGS = 6, 1, 6000
Arrays = dict[str, np.ndarray]


class OrderFit(NamedTuple):
    views: FixedViews
    chain: StoppingChain


class GainsFit(NamedTuple):
    network: "GainNetwork"
    words: tuple[str, ...]
    chain: StoppingChain


def _packed(group: str, record: Any) -> Arrays:
    return {f"{group}/{field.name}": getattr(record, field.name) for field in fields(record)}


def _group(group: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{group}/"): array for name, array in arrays.items() if name.startswith(f"{group}/")}


def _header(viewer: Viewer) -> dict[str, Any]:
    return {"pattern": viewer.pattern.hash, "eyes": viewer.about["eyes"], "words": viewer.words}


def write_order(path: Path, viewer: Viewer, drawings: np.ndarray, beam: int) -> None:
    """Fit `fixed` and `stopping`."""
    views = fit_views(viewer, drawings, beam)
    survey = viewer.survey(drawings, prefixes(views.order))
    shares = np.tile(viewer.pattern.shares[views.order], (len(drawings), 1))
    chain = fit_chain(survey[..., CONFIDENCE], viewer.is_right(drawings, survey), shares)
    save_arrays(path, ORDER, _packed("views", views) | _packed("chain", chain), _header(viewer))


def write_gains(path: Path, viewer: Viewer, config: "GainsConfig", plain: Viewer, drawings: np.ndarray) -> None:
    """Fit `adaptive`. `viewer` may hold distorted copies; when to stop is fitted on `drawings` of the `plain` one."""
    from pixo_ai.tasks.reveal.agents.gains import fit_adaptive_chain, fit_gains

    network = fit_gains(viewer, config)
    weights = {f"network/{name}": tensor.half().numpy() for name, tensor in network.state_dict().items()}
    arrays = weights | _packed("chain", fit_adaptive_chain(network, plain, drawings))
    save_arrays(path, GAINS, arrays, _header(viewer) | {"sizes": network.sizes})


def _shipped(training: TrainingSet, kind: str) -> Path | None:
    """The newest fit for these very eyes.

    Among other words, a deck that has drawings of its own is fitted anew, since that takes only moments.
    """
    for path in [model.path for pattern in PATTERNS for model in reversed(versions_of(f"{pattern}_{kind}"))]:
        header = read_header(path, kind)
        if (header["pattern"], header["eyes"]) == (training.pattern.hash, training.eyes_hash):
            is_cheap = training.pattern.views is not None and training.is_own
            return None if is_cheap and set(header["words"]) != set(training.words) else path
    return None


def _file(training: TrainingSet, kind: str, refit: bool, write: Callable[[Path, Viewer, np.ndarray], None]) -> Path:
    if not refit and (path := _shipped(training, kind)):
        return path
    name = f"{kind}.safetensors"

    def fit(folder: Path) -> None:
        viewer = training.viewer()
        drawings = np.random.default_rng(0).permutation(len(viewer))
        write(folder / name, viewer, drawings[: None if viewer.pattern.views else GRID_DRAWINGS])

    return cached("baselines", (VERSION, kind, *training.made_of), fit) / name


def caveats(training: TrainingSet) -> list[str]:
    """What a result of the fitted baselines must say."""
    path = _shipped(training, ORDER)
    if path is None or set(words := read_header(path, ORDER)["words"]) == set(training.words):
        return []
    return [
        f"the shipped baselines were fitted among {len(words)} words, and play among {len(training.words)} here, so "
        "they may stop too early or too late. To fit one on your play_train, give it refit=true."
    ]


def read_order(path: Path) -> OrderFit:
    arrays, _ = load_arrays(path, ORDER)
    return OrderFit(FixedViews(**_group("views", arrays)), StoppingChain(**_group("chain", arrays)))


def read_gains(path: Path) -> GainsFit:
    import torch

    from pixo_ai.tasks.reveal.agents.gains import GainNetwork

    arrays, header = load_arrays(path, GAINS)
    with torch.random.fork_rng([]):
        network = GainNetwork(**header["sizes"]).eval()
    network.load_state_dict({name: torch.tensor(array) for name, array in _group("network", arrays).items()})
    return GainsFit(network, tuple(header["words"]), StoppingChain(**_group("chain", arrays)))


@lru_cache(8)
def order_fit(training: TrainingSet, refit: bool = False) -> OrderFit:
    def write(path: Path, viewer: Viewer, drawings: np.ndarray) -> None:
        write_order(path, viewer, drawings, DECK_BEAM if viewer.pattern.views else GRID_BEAM)

    return read_order(_file(training, ORDER, refit, write))


@lru_cache(8)
def gains_fit(training: TrainingSet, refit: bool = False) -> GainsFit:
    def write(path: Path, viewer: Viewer, drawings: np.ndarray) -> None:
        from pixo_ai.tasks.reveal.agents.gains import GainsConfig

        write_gains(
            path, viewer, GainsConfig(paths=1024) if viewer.pattern.views else GainsConfig(paths=512), viewer, drawings
        )

    return read_gains(_file(training, GAINS, refit, write))
