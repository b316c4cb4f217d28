"""One run in the making: its config as the arguments that the package takes, and its folder."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import yaml

from pixo_ai.core.errors import PausedError, PixoError, notify
from pixo_ai.core.files import write_atomically
from pixo_ai.core.models import find_model, using_versions, versions_in_force
from pixo_ai.core.parts import TARGET, Part, blamed, names_a_class
from pixo_ai.core.run_folders import (
    CONFIG,
    MANIFEST,
    REPORT,
    RESULTS,
    check_unused,
    holding,
    new_folder,
    provenance,
    read_manifest,
    write_json,
)
from pixo_ai.core.shell import command_line
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.patterns import Pattern, load_pattern
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.loading import CALIBRATED, combination_of, names_in, with_calibration
from pixo_ai.harness.options import source_of
from pixo_ai.harness.players import Seated, parse_agent
from pixo_ai.nn.checkpoints import DivergedError
from pixo_ai.nn.choice import using_device
from pixo_ai.reports.pages import Section
from pixo_ai.reports.reporter import latex_of, page_of
from pixo_ai.runs.compose import Config, compose_config, flatten
from pixo_ai.runs.config import absolute_data, resumed_config
from pixo_ai.runs.defaults import keys_of
from pixo_ai.runs.overrides import as_typed, key_of
from pixo_ai.runs.reporting import finished_run, reporter_of
from pixo_ai.runs.run import Run
from pixo_ai.runs.tasks import built_in_options, task_part
from pixo_ai.runs.unread import texts_in, unread_keys, unused_parts

Result = TypeVar("Result")


class Job:
    """Work checks its input first, and only then opens its folder, so that a typo leaves nothing behind.

    Args:
        command: train, compare or reveal.
        config: With `resume`, the stored one takes its place.
        overrides: What made the config.
        objects: What was given from Python, by its key and by the name that the config has for it there.
        announce: Tells the user how the work is going.
    """

    def __init__(
        self,
        command: str,
        config: Config,
        overrides: Sequence[str],
        objects: Mapping[str, Mapping[str, Any]] | None = None,
        announce: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.command = command
        self.objects = dict(objects or {})
        self.announce = announce
        self.config = resumed_config(command, config, overrides) if config["resume"] else absolute_data(config)
        self.versions = versions_in_force()  # of the shipped models
        self.adjusted: Config = {}
        self.device_used: str | None = None
        self.given_keys = set(map(key_of, overrides))
        places = ("out", "resume", "hydra.run.dir", "hydra.sweep.dir")
        self.line = command_line(
            command, *(as_typed(command, part) for part in overrides if key_of(part) not in places)
        )
        self.is_leader = int(os.environ.get("RANK", 0)) == 0 or int(os.environ.get("WORLD_SIZE", 1)) == 1
        if config["resume"]:
            self._check_resumed_parts()
            self.versions = read_manifest(Path(config["resume"]).expanduser())["versions_of_models"]
        elif config["out"] is not None and self.is_leader:
            check_unused(Path(str(config["out"])).expanduser())
        self.task = task_part(self.part("task")) if "task" in self.config else None
        self.leave_unread(unread_keys(command, self.config, self.task))
        self._leave_unused_parts()

    @classmethod
    def from_overrides(cls, command: str, overrides: Sequence[str], **options: Any) -> "Job":
        return cls(command, compose_config(command, overrides), overrides, **options)

    @property
    def object_names(self) -> list[str]:
        return list(dict.fromkeys(name for named in self.objects.values() for name in named))

    def _check_resumed_parts(self) -> None:
        folder = Path(self.config["resume"]).expanduser()
        if missing := [name for name in read_manifest(folder)["objects"] if name not in self.object_names]:
            raise PixoError(
                f"{folder} was given {', '.join(missing)} from Python. Call pixo_ai.{self.command} as before, with "
                "resume= in place of out=."
            )
        for key, value in flatten(self.config).items():
            for text in texts_in(value):
                for name in re.split("[=@+]", text):
                    is_code = names_a_class(name) or (key.endswith(TARGET) and "." in name and not find_model(name))
                    if is_code and name not in self.line:
                        notify(f"{folder} names {name}, so its module is imported, and its code runs.")

    def value(self, key: str) -> Any:
        """The config's, for a dotted key."""
        group, _, name = key.rpartition(".")
        return (self.config[group] if group else self.config)[name]

    def is_left_alone(self, key: str) -> bool:
        """Whether a key of a new run has its default, and was not given."""
        has_default = self.value(key) == keys_of(self.command)[key].default
        return has_default and key not in self.given_keys and not self.config["resume"]

    def part(self, key: str) -> Any:
        """What a key of the config names: an object, a part with arguments, just that name, or a list of those."""
        return self._named(self.value(key), self.objects.get(key, {}))

    def _named(self, name: Any, objects: Mapping[str, Any]) -> Any:
        if isinstance(name, list):
            return [self._named(one, objects) for one in name]
        if not isinstance(name, str):
            return name
        if name in objects:
            return objects[name]
        if name.endswith(CALIBRATED):
            return with_calibration(self._named(name.removesuffix(CALIBRATED), objects))
        if name in self.config["parts"]:
            return Part.defined(name, self._with_objects(f"parts.{name}", self.config["parts"][name]))
        if any(one in self.config["parts"] for one in names_in(name)):
            return combination_of(name, lambda one: self._named(one, objects))
        return name

    def _with_objects(self, key: str, definition: Any) -> Any:
        if isinstance(definition, dict):
            return {inner: self._with_objects(f"{key}.{inner}", value) for inner, value in definition.items()}
        return self.objects.get(key, {}).get(definition, definition) if isinstance(definition, str) else definition

    def agents(self, key: str) -> Any:
        """Like `part`, for one agent or a list, each of which may ask for a seat with `@`."""
        return self._agent(self.value(key), self.objects.get(key, {}))

    def _agent(self, name: Any, objects: Mapping[str, Any]) -> Any:
        if isinstance(name, list | tuple):
            return [self._agent(one, objects) for one in name]
        name = os.fspath(name) if isinstance(name, os.PathLike) else name
        if not isinstance(name, str):
            return name
        if name in objects:
            return Seated(name, self._agent(objects[name], {}), {})
        return name if name in ("self", "past") else parse_agent(name, lambda inner: self._named(inner, {}))

    @property
    def source(self) -> Source:
        return source_of(self.config["data"])

    @cached_property
    def pattern(self) -> Pattern:
        return load_pattern(self.part("pattern"))

    def used_device(self, description: str) -> None:
        """Say, and keep for the manifest, where and in what precision the networks really ran."""
        self.device_used = description
        self.announce(f"Device: {description}.")

    def run(self, work: Callable[["Job"], Result]) -> Result:
        """Do some work, with any eyes and hands on the config's device, and with the run's own models."""
        with using_device(self.config["device"]), using_versions(self.versions):
            return work(self)

    def adjust(self, changes: Config) -> None:
        """Let the config say what really runs. The manifest keeps what was asked for."""
        for key, value in changes.items():
            group, _, name = key.rpartition(".")
            home = self.config[group] if group else self.config
            if home[name] != value:
                self.adjusted[key], home[name] = home[name], value

    def leave_unread(self, reasons: Mapping[str, str], real: Mapping[str, Any] | None = None) -> None:
        """Refuse any of these keys that the user gave. One that a preset gave goes back to its default, in silence.

        A stored run goes on as it began. Switching something off that is off anyway is no fault.

        Args:
            reasons: For each key, why the run does not read it.
            real: The values that the run takes, where they are not the defaults.
        """
        if self.config["resume"]:
            return
        keys = keys_of(self.command)
        values = {key: keys[key].default for key in reasons} | dict(real or {})
        for key, reason in reasons.items():
            value = self.value(key)
            is_off_anyway = any(value is off and values[key] is off for off in (None, False))
            is_in_setting = "setting" in self.given_keys and key in built_in_options() and value != values[key]
            if (key in self.given_keys and not is_off_anyway) or is_in_setting:
                raise PixoError(f"nothing reads {key}: {reason}. Leave it out.")
        self.adjust({key: value for key, value in values.items() if key != "data.url"})

    def _leave_unused_parts(self) -> None:
        for name in () if self.config["resume"] else unused_parts(self.config, self.objects):
            if any(key.split(".")[:2] == ["parts", name] for key in self.given_keys):
                raise PixoError(f"nothing uses the part {name}. Name it, as in agents=[{name}], or leave it out.")
            self.adjusted |= flatten({name: self.config["parts"].pop(name)}, "parts.")

    @contextmanager
    def opened(self, hashes: dict[str, str], parts: dict[str, Any]) -> Iterator[Path]:
        config = self.config
        if not self.is_leader:  # under torchrun it only reads the checkpoint, if there is one
            yield Path(config["resume"] or config["out"] or os.devnull).expanduser()
            return
        resumed = config["resume"] and Path(config["resume"]).expanduser()
        self.folder = resumed or new_folder(config["name"], config["out"] and str(config["out"]))
        with holding(self.folder):
            if resumed:
                self._reopen(hashes)
            else:
                self._begin(hashes, parts)
            if self.device_used and self.device_used not in self.manifest.setdefault("devices", []):
                self.manifest["devices"].append(self.device_used)
                write_json(self.folder / MANIFEST, self.manifest)
            if not (self.folder / CONFIG).exists():
                write_atomically(self.folder / CONFIG, yaml.safe_dump(self.manifest["config"], sort_keys=False))
            try:
                yield self.folder
            except DivergedError as error:
                write_json(self.folder / MANIFEST, self.manifest | {"diverged": error.step})
                raise
            except (KeyboardInterrupt, OSError, PausedError) as error:
                error.add_note(f"Stopped. Go on with: {command_line(self.command, f'resume={self.folder}')}")
                raise

    def _begin(self, hashes: dict[str, str], parts: dict[str, Any]) -> None:
        """The manifest holds the config too, so one atomic write makes a folder that can be resumed."""
        check_unused(self.folder)
        self.manifest = {"command": self.line, "seed": self.config["seed"], **provenance(), "hashes": hashes}
        self.manifest |= {"parts": parts, "objects": self.object_names, "adjusted": self.adjusted}
        self.manifest["versions_of_models"] = self.versions
        self.manifest["config"] = self.config | {"out": None}
        write_json(self.folder / MANIFEST, self.manifest)

    def _reopen(self, hashes: dict[str, str]) -> None:
        self.manifest = read_manifest(self.folder)
        self.manifest.pop("diverged", None)
        then = self.manifest["hashes"]
        if changed := [name for name, value in hashes.items() if then.get(name, value) != value]:
            raise PixoError(
                f"the drawings, eyes or agents have changed since {self.folder} began: {', '.join(changed)}. "
                "Restore them, or start a new run."
            )
        if unknown := [name for name in hashes if name not in then]:
            self.manifest.setdefault("unverified", unknown)
            notify(self._unverified(unknown))

    def _unverified(self, names: list[str]) -> str:
        return f"this run began without a hash of {', '.join(names)}, so a change before it was resumed would not show."

    def finish(
        self, results: dict[str, Any], hashes: dict[str, Any] | None = None, first_sections: Sequence[Section] = ()
    ) -> Run:
        """Write the tables and the report, and last of all the results, which mark the run as finished."""
        self.manifest["hashes"] |= hashes or {}
        write_json(self.folder / MANIFEST, self.manifest)
        if unknown := self.manifest.get("unverified"):
            results["caveats"] = [*results["caveats"], self._unverified(unknown)]
        reporter = reporter_of(finished_run(self.folder, results))
        with blamed(f"the reporter {type(reporter).__name__}") if "reporter" in results else nullcontext():
            for name in reporter.csv_tables:
                if rows := reporter.tables()[name]:
                    write_csv(self.folder / f"{name}.csv", rows)
            for name in reporter.latex_tables:
                write_atomically(self.folder / f"{name}.tex", latex_of(reporter, name))
            page = page_of(reporter)
        page.sections[:0] = first_sections
        shown = {key: value for key, value in self.manifest.items() if key not in ("command", "format", "config")}
        about = yaml.safe_dump({key: value for key, value in shown.items() if value or key == "seed"}, sort_keys=False)
        page.recipe += [self.manifest["command"], about, (self.folder / CONFIG).read_text(encoding="utf-8")]
        page.write(self.folder / REPORT)
        write_json(self.folder / RESULTS, results)
        return Run(self.folder)
