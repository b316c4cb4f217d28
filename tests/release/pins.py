"""Where the release's files are. `make_pins.py` wrote them."""

import json
from pathlib import Path

FROZEN = Path(__file__).with_name("frozen")


def pinned(name):
    return json.loads((FROZEN / f"{name}.json").read_text(encoding="utf-8"))
