"""A picture as an address, for a page or a message to hold."""

import base64
import io

import numpy as np


def picture_of(sheet: np.ndarray) -> str:
    """A `data:` URL of a PNG."""
    from PIL import Image

    content = io.BytesIO()
    Image.fromarray(sheet).save(content, "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
