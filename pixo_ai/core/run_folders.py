"""Run folders. One is never written over, and only one process works in it at a time."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.files import write_atomically
from pixo_ai.core.migrations import migrated_manifest, migrated_results
from pixo_ai.core.paths import PACKAGE
from pixo_ai.core.text import read_text

FORMAT = 1
CONFIG, MANIFEST, RESULTS, REPORT = "config.yaml", "manifest.json", "results.json", "report.html"
PACKAGES = ("pixo-ai", "torch", "torchvision", "numpy", "numba", "scipy", "gymnasium", "pettingzoo", "hydra-core")


def _is_ours(manifest: Path) -> bool:
    with suppress(PixoError):
        return {"command", "hashes"} <= read_json(manifest).keys()
    return False


def check_unused(out: Path) -> None:
    """A manifest alone is what a run leaves if it is killed in its first instant, and holds no work."""
    names = {entry.name for entry in out.iterdir() if not entry.name.startswith(".")} if out.is_dir() else set()
    if (out.exists() and not out.is_dir()) or (names and not (names == {MANIFEST} and _is_ours(out / MANIFEST))):
        resume = f", or go on with it by resume={out}" if (out / CONFIG).exists() else ""
        raise PixoError(f"{out} already exists, and a run never overwrites another. Choose another folder{resume}.")


def new_folder(name: str, out: str | os.PathLike[str] | None = None, root: str = "runs") -> Path:
    if out is not None:
        folder = Path(out).expanduser()
        check_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    Path(root).mkdir(exist_ok=True)
    stamp = f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path(root, stamp if number == 1 else f"{stamp}-{number}")).mkdir()
            break
    return folder


@contextmanager
def holding(folder: Path, advice: str = "Wait for it, or choose another folder.") -> Iterator[None]:
    """The system drops the lock with the process, however that ends."""
    busy = PixoError(f"another process is working in {folder}. {advice}")
    if sys.platform == "win32":  # which cannot lock a folder
        from filelock import FileLock, Timeout  # it brings in asyncio, which adds 5 MB

        name = uuid.uuid5(uuid.NAMESPACE_URL, folder.resolve().as_uri())
        lock = FileLock(Path(tempfile.gettempdir(), f"pixo-{name}.lock"))
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            raise busy from None
        with held:
            yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise busy from None
        except OSError:
            pass  # some network file systems have no locks
        for leftover in folder.glob(".*.????????.tmp"):
            leftover.unlink()
        yield
    finally:
        os.close(handle)


def commit() -> str | None:
    if (PACKAGE.parent / ".git").exists():
        with suppress(OSError, subprocess.SubprocessError):
            command = [
                "git",
                "-C",
                str(PACKAGE.parent),
                "describe",
                "--always",
                "--dirty",
                "--abbrev=40",
                "--exclude=*",
            ]
            return subprocess.run(command, capture_output=True, text=True, check=True, timeout=20).stdout.strip()
    with suppress(metadata.PackageNotFoundError, KeyError, ValueError):
        return json.loads(metadata.distribution("pixo-ai").read_text("direct_url.json") or "{}")["vcs_info"][
            "commit_id"
        ]
    return None


def provenance() -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {"commit": commit(), "versions": versions}


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **content}, indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
        version = int(content["format"])
    except FileNotFoundError:
        raise PixoError(f"{path.parent} has no {path.name}. Give the folder of a finished run.") from None
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        raise PixoError(f"{path} is damaged, or is not one of pixo-ai's files. Copy or make it again.") from None
    if version > FORMAT:
        raise PixoError(f"{path} has format {version}, and this version reads up to {FORMAT}. Upgrade pixo-ai.")
    return content


def read_manifest(folder: Path) -> dict[str, Any]:
    """A run's manifest, in today's form."""
    return migrated_manifest(read_json(folder / MANIFEST))


def read_results(folder: Path) -> dict[str, Any]:
    """A finished run's results, in today's form."""
    try:
        return migrated_results(read_json(folder / RESULTS))
    except (KeyError, TypeError):
        raise PixoError(f"{folder / RESULTS} was edited or damaged. Copy or make it again.") from None


def why_unfinished(folder: Path) -> str:
    """For a run's folder that has no results: the words to follow its name."""
    with suppress(PixoError, KeyError, TypeError, ValueError):
        return f"diverged at step {read_manifest(folder)['diverged']:,}"
    return "has not finished"


def unfinished_error(folder: Path) -> PixoError:
    """For one who needs what a run leaves at its end."""
    reason = why_unfinished(folder)
    if reason.startswith("diverged"):
        return PixoError(f"the run {folder} {reason}, and left no result. Start a new one with a lower learning rate.")
    return PixoError(f"the run {folder} {reason}. Go on with resume={folder}.")
