"""Make any shipped model again, by its recipe in `data/embedded/models.json`.

    python -m scripts.rebuild quadrants_order
    python -m scripts.rebuild learned.v2 --drawings DRAWINGS

It works in a folder of its own, and a stopped rebuild goes on when it is run again. Weights repeat bit for bit only on
one machine with one number of threads, so expect similar figures and another hash.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from pixo_ai.core.arrays import fingerprint, read_header
from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.core.models import REGISTRY, Model, all_models, model_named
from pixo_ai.core.run_folders import MANIFEST, RESULTS
from pixo_ai.hands.stored import drawing_hash, header_of
from pixo_ai.tasks.board.agents.loading import load_player

CLONE = Path(__file__).resolve().parent.parent
PLACEHOLDER = re.compile(r"\b(DRAWINGS|MORE|OUT)\b")
PROGRAMS = {"pixo": [sys.executable, "-m", "pixo_ai"], "python": [sys.executable]}


def hash_of(kind: str, path: Path) -> str:
    """As runs and game records have it."""
    if kind == "eyes":
        return read_header(path, "eyes")["hash"]
    if kind == "hand":
        return drawing_hash(header_of(path))
    if kind == "policy":
        return load_player(path).learned["hash"]
    if kind == "reveal policy":
        return read_header(path, "policy")["learned"]["hash"]
    return fingerprint(path.read_text(encoding="utf-8") if path.suffix == ".json" else path.read_bytes().hex())


def commands_of(model: Model, places: Mapping[str, Path | None]) -> list[list[str]]:
    """Its recipe, with paths for the placeholders."""

    def path_for(found: re.Match[str]) -> str:
        if (path := places[found[0]]) is None:
            raise PixoError(f"{model.full_name} needs --{found[0].lower()}. See docs/models.md.")
        return str(path.absolute())

    return [[PLACEHOLDER.sub(path_for, word) for word in shlex.split(command)] for command in model.recipe]


def run(command: list[str], folder: Path) -> None:
    """A training that has finished is not run again, and one that was stopped is resumed."""
    program, *arguments = command
    out = next((word.removeprefix("out=") for word in arguments if word.startswith("out=")), None)
    if out and (folder / out / RESULTS).exists():
        return
    if out and (folder / out / MANIFEST).exists():
        arguments = [arguments[0], f"resume={out}"]
    print(shlex.join([program, *arguments]), flush=True)
    if program == "cp":
        shutil.copy(folder / arguments[0], arguments[1])
        return
    paths = os.pathsep.join(filter(None, [str(CLONE), os.environ.get("PYTHONPATH")]))
    done = subprocess.run([*PROGRAMS[program], *arguments], cwd=folder, env=os.environ | {"PYTHONPATH": paths})
    if done.returncode:
        raise PixoError("that command failed. Mend what it names, and run the rebuild again.")


def ship(model: Model, made: Path, digest: str) -> None:
    """Copy in a new version, with any decks beside it, and write its hash into the list."""
    model.path.parent.mkdir(exist_ok=True)
    for path in made.parent.iterdir():
        shutil.copy(path, model.path.parent)
    entries = [asdict(replace(one, hash=digest) if one is model else one) for one in all_models()]
    write_atomically(REGISTRY, json.dumps(entries, indent=1) + "\n")


def rebuild(options: argparse.Namespace) -> None:
    model = model_named(options.name)
    if options.ship and model.path.exists():
        raise PixoError(f"{model.full_name} is shipped, and never changes. Add the next version to {REGISTRY.name}.")
    folder = options.folder or Path("runs", model.full_name)
    made = folder / "made" / model.path.name
    commands = commands_of(model, {"DRAWINGS": options.drawings, "MORE": options.more, "OUT": made})
    made.parent.mkdir(parents=True, exist_ok=True)
    for command in commands:
        run(command, folder)
    digest = hash_of(model.kind, made)
    if options.ship:
        ship(model, made, digest)
    print(f"Wrote {made}, with the hash {digest}." + (" That is the shipped one's." if digest == model.hash else ""))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="any that `pixo models` lists")
    parser.add_argument("--drawings", type=Path, help="the folder that a recipe calls DRAWINGS")
    parser.add_argument("--more", type=Path, help="the folder that it calls MORE")
    parser.add_argument("--folder", type=Path, help="to work in (default: runs/NAME)")
    parser.add_argument("--ship", action="store_true", help="copy a new version into data/embedded")
    try:
        rebuild(parser.parse_args(arguments))
    except PixoError as error:
        parser.exit(2, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run it again to go on.\n")


if __name__ == "__main__":
    main()
