"""Many runs through Hydra's launchers and sweepers."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig

from pixo_ai.core.errors import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.core.run_folders import MANIFEST, new_folder
from pixo_ai.runs.compose import (
    NO_FOLDER,
    Config,
    compose_with_hydra,
    expand_globs,
    explained,
    for_hydra,
    from_hydra,
    plain,
    register,
)
from pixo_ai.runs.overrides import key_of, quoted
from pixo_ai.runs.run import Run

Work = Callable[[str, Config, Sequence[str]], Run | None]  # from a command, its config and its overrides


class Preempted(KeyboardInterrupt):
    """A launcher is ending this job, to run it again. As a SystemExit, that could pass for an agent's fault."""


@contextmanager
def _preemptible() -> Iterator[None]:
    warning = getattr(signal, "SIGUSR2", None)  # submitit's
    theirs = signal.getsignal(warning) if warning and threading.current_thread() is threading.main_thread() else None
    if not (warning and callable(theirs)):
        yield
        return

    def handler(*arguments: Any) -> None:
        try:
            theirs(*arguments)
        except SystemExit as leaving:
            raise Preempted(leaving.code) from None

    signal.signal(warning, handler)
    try:
        yield
    except Preempted as preempted:
        sys.exit(*preempted.args)
    finally:
        signal.signal(warning, theirs)


def run_job(command: str, work: Work, composed: DictConfig) -> float:
    """One job of a sweep, in whatever process its launcher gives it. Returns what a sweeper may maximise."""
    about = HydraConfig.get()
    register(command)
    if os.path.isdir(about.runtime.cwd):
        os.chdir(about.runtime.cwd)
    # A sweep starts in a new folder, so a job that finds its own manifest there has been requeued.
    place = "resume" if Path(about.runtime.output_dir, MANIFEST).exists() else "out"
    own_files = [part for part in about.overrides.hydra if key_of(part) == "hydra.searchpath"]
    config = plain(command, composed) | {place: about.runtime.output_dir}
    with _preemptible():
        run = work(command, config, [*from_hydra(about.overrides.task), *own_files])
    return run.reporter.objective() if run else float("nan")


def _remove_unused(folder: Path) -> None:
    (folder / "multirun.yaml").unlink(missing_ok=True)
    for inner in (*folder.iterdir(), folder):
        with suppress(OSError):
            inner.rmdir()


def sweep(command: str, overrides: Sequence[str], work: Work) -> Path:
    """Run every job, each into a folder of its own. Returns the folder that holds those."""
    if any(key_of(part) == "resume" for part in overrides):
        raise PixoError("a sweep cannot be resumed as a whole. Resume each of its run folders, without -m.")
    composed = compose_with_hydra(command, overrides, sweeping=True)
    chosen = composed.out or (None if composed.hydra.sweep.dir == NO_FOLDER else composed.hydra.sweep.dir)
    kept = [part for part in expand_globs(overrides, composed) if key_of(part) not in ("out", "hydra.sweep.dir")]
    folder = new_folder("sweep", chosen and str(chosen))

    def task(config: DictConfig) -> float:
        return run_job(command, work, config)

    usual = sys.argv
    sys.argv = [sys.argv[0], "-m", *for_hydra(kept), f"hydra.sweep.dir={quoted(str(folder.absolute()))}"]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that an error reaches our own handler
    try:
        hydra.main(str(shipped("configs")), command, version_base="1.3")(task)()
    except (MissingConfigException, yaml.YAMLError) as error:
        raise explained(error) from None
    except HydraException as error:
        raise PixoError(f"Hydra cannot run this sweep: {error}") from None
    finally:
        sys.argv = usual
        if not any(folder.rglob(MANIFEST)) and sys.exception():  # every job was refused before it began
            _remove_unused(folder)
    return folder
