"""A solid area is drawn as its outline, since its middle line looks like nothing that was drawn."""

import numpy as np
from scipy import ndimage

# An area is solid if it is somewhere this wide, as a share of the drawing's longer side. A broad marker's lines are
# narrower even where two cross.
SOLID_CORE = 0.22
LIMB = 0.36  # it stays solid for as long as it has this share of that width


def opened(mask: np.ndarray, width: float) -> np.ndarray:
    """The parts of a mask that a disc of this width can reach."""
    middles = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] > width / 2
    return ndimage.distance_transform_edt(~middles) <= width / 2 + 0.5 if middles.any() else middles


def solid_parts(mask: np.ndarray, core: float = SOLID_CORE) -> np.ndarray:
    """Of a mask that is cut close around a drawing."""
    side = max(mask.shape)
    cores = opened(mask, core * side)
    if not cores.any():
        return cores
    return ndimage.binary_propagation(cores, mask=opened(mask, LIMB * core * side) & mask)


def outlined(mask: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """The mask, with only a rim left of its solid parts."""
    return (mask | solid) & ~ndimage.binary_erosion(solid, iterations=2)
