"""What the tests share with `make_pins.py`, which wrote the release's files."""

import json
import re
import subprocess
import sys
from pathlib import Path

FROZEN = Path(__file__).with_name("frozen")
STORED, PROGRAMS = FROZEN / "stored", FROZEN / "programs"


def pinned(name):
    return json.loads((FROZEN / f"{name}.json").read_text(encoding="utf-8"))


def visit(kind, folder):
    """Start `pixo play` on loopback, and let the frozen client play a game (`table`) or take part in a `study`."""
    flags = ["--port", "0", "--no-browser", "--data", "doodles", "--eyes", "weak", "--out", "play"]
    flags += ["--study", "--trials", "3", "--seed", "1"] if kind == "study" else []
    command = [sys.executable, "-u", "-m", "pixo_ai", "play", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, addresses))[0]
            subprocess.run([sys.executable, FROZEN / "browser.py", kind, address], check=True)
        finally:
            server.terminate()
