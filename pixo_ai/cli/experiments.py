"""`pixo train`, `compare` and `reveal`: from overrides to a run folder, alone or in a sweep."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig

from pixo_ai.cli.terminal import say
from pixo_ai.core.errors import PixoError
from pixo_ai.core.paths import shipped
from pixo_ai.runs.config import Config, add_resolvers, checked_overrides, compose_config, plain, quoted, resumed_config
from pixo_ai.store.files import write_atomically
from pixo_ai.store.runs import (
    CONFIG,
    MANIFEST,
    REPORT,
    RESULTS,
    check_unused,
    holding,
    new_folder,
    provenance,
    read_json,
    write_json,
)
from pixo_ai.views.pages import Report

SWEEP_FLAGS = ("-m", "--multirun")


class Run:
    """A command checks its input first, and only then opens its folder, so that a typo leaves nothing behind."""

    def __init__(self, command: str, config: Config, overrides: Sequence[str]) -> None:
        self.command, self.config = command, config
        self.line = shlex.join(
            ["pixo", command, *(part for part in overrides if not part.startswith(("out=", "hydra")))]
        )
        self.is_leader = int(os.environ.get("RANK", 0)) == 0 or int(os.environ.get("WORLD_SIZE", 1)) == 1
        if config["data"]["path"]:
            config["data"]["path"] = os.path.abspath(os.path.expanduser(str(config["data"]["path"])))
        if config["out"] is not None and not config["resume"] and self.is_leader:
            check_unused(Path(str(config["out"])).expanduser())

    @contextmanager
    def opened(self, hashes: dict[str, Any]) -> Iterator[Path]:
        config = self.config
        if not self.is_leader:  # under torchrun it only reads the checkpoint, if there is one
            yield Path(config["resume"] or config["out"] or os.devnull).expanduser()
            return
        self.folder = (
            Path(config["resume"]).expanduser() if config["resume"] else new_folder(config["name"], config["out"])
        )
        with holding(self.folder):
            if config["resume"]:
                self.manifest = read_json(self.folder / MANIFEST)
                if any(self.manifest["hashes"].get(name) != value for name, value in hashes.items()):
                    raise PixoError(
                        f"the drawings, eyes or agents have changed since {self.folder} began. Start a new run."
                    )
            else:
                check_unused(self.folder)
                self.manifest = {"command": self.line, "seed": config["seed"], **provenance(), "hashes": hashes}
                write_json(self.folder / MANIFEST, self.manifest)
                write_atomically(self.folder / CONFIG, yaml.safe_dump(config | {"out": None}, sort_keys=False))
            try:
                yield self.folder
            except (KeyboardInterrupt, OSError):
                say(f"Stopped. Go on with: {shlex.join(['pixo', self.command, f'resume={self.folder}'])}", error=True)
                raise

    def finish(self, results: dict[str, Any], report: Report, hashes: dict[str, Any] | None = None) -> None:
        self.manifest["hashes"] |= hashes or {}
        write_json(self.folder / MANIFEST, self.manifest)
        about = {key: value for key, value in self.manifest.items() if key not in ("command", "format")}
        report.recipe += [
            self.manifest["command"],
            yaml.safe_dump(about, sort_keys=False),
            (self.folder / CONFIG).read_text(encoding="utf-8"),
        ]
        report.write(self.folder / REPORT)
        write_json(self.folder / RESULTS, results)
        say(f"{report.lead}\nReport: {self.folder / REPORT}")


def run_one(command: str, config: Config, overrides: Sequence[str]) -> float:
    """Returns the figure that a sweep may optimise, which never comes from `play_test`."""
    return import_module(f"pixo_ai.cli.{command}").run(Run(command, config, overrides))


def job(config: DictConfig) -> float:
    """One job of a sweep, in whatever process its launcher gives it."""
    about = HydraConfig.get()
    add_resolvers()
    if os.path.isdir(about.runtime.cwd):
        os.chdir(about.runtime.cwd)
    return run_one(
        about.job.config_name or "", plain(config) | {"out": about.runtime.output_dir}, list(about.overrides.task)
    )


def sweep(command: str, overrides: list[str]) -> None:
    outs = [part for part in overrides if part.startswith("out=")]
    if any(part.startswith("resume=") for part in overrides):
        raise PixoError("a sweep cannot be resumed as a whole. Resume each of its run folders, without -m.")
    folder = new_folder("sweep", compose_config(command, outs)["out"])
    sys.argv = [
        sys.argv[0],
        "-m",
        *(part for part in overrides if part not in outs),
        f"hydra.sweep.dir={quoted(str(folder.absolute()))}",
    ]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that an error reaches our own handler
    try:
        hydra.main(str(shipped("configs")), command, version_base="1.3")(job)()
    except HydraException as error:
        raise PixoError(f"Hydra cannot run this sweep: {error}") from None
    say(f"Merge the runs with: {shlex.join(['pixo', 'report', str(folder)])}")


def experiment(command: str, arguments: Sequence[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        files = [f"{command}.yaml", *(["table.yaml"] if command != "reveal" else []), "data/embedded.yaml"]
        say(
            f"usage: pixo {command} [-m] [key=value ...]\n\n"
            + "\n".join(shipped(f"configs/{name}").read_text() for name in files)
        )
        return
    given = [part for part in arguments if part not in SWEEP_FLAGS]
    overrides = checked_overrides(command, given, sweeping=len(given) < len(arguments))
    if len(given) < len(arguments):
        sweep(command, overrides)
        return
    config = compose_config(command, overrides)
    if config["resume"]:
        config = resumed_config(command, config, overrides)
    run_one(command, config, given)
