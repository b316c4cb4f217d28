"""The code examples of the README and the docs."""

import re
import shlex
import subprocess
import sys

import pytest

from pixo_ai.cli.main import EXPERIMENTS, parser
from pixo_ai.core.paths import shipped
from pixo_ai.runs.compose import compose_config, compose_with_hydra
from pixo_ai.runs.overrides import checked_overrides, key_of
from pixo_ai.runs.tasks import task_part
from pixo_ai.runs.unread import unread_keys, unused_parts

pytestmark = pytest.mark.slow
PAGES = [
    shipped("README.md"),
    shipped("CHANGELOG.md"),
    shipped("data/README.md"),
    *sorted(shipped("docs").glob("*.md")),
]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_python_examples_run_and_print_what_the_page_shows(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks_of(page, "python")))
    ran = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for output in blocks_of(page, "output"):
        assert output in ran.stdout


def test_every_command_in_the_docs_is_one_that_pixo_takes(monkeypatch):
    """Many take minutes or need a download, so they are parsed and composed here, and other tests run their like."""
    monkeypatch.syspath_prepend(shipped("examples"))
    text = "\n".join(page.read_text().replace("\\\n", "") for page in PAGES)
    lines = {*re.findall(r"^pixo (.*)", text, re.MULTILINE), *re.findall(r"`pixo (\w+ [^`]*)`", text)}
    assert len(lines) > 20
    for line in lines:
        command, *arguments = shlex.split(line, comments=True)
        if "--help" in arguments or "--config-dir" in arguments:  # tests/runs runs the page's own preset
            continue
        if command not in EXPERIMENTS:
            parser()[0].parse_args([command, *arguments])
        elif "-m" in arguments:
            overrides = checked_overrides(command, [part for part in arguments if part != "-m"], sweeping=True)
            compose_with_hydra(command, overrides, sweeping=True)
        else:
            overrides = checked_overrides(command, arguments)
            config = compose_config(command, overrides)
            if not config["resume"]:
                task = task_part(config["task"]) if "task" in config else None
                assert not unread_keys(command, config, task).keys() & set(map(key_of, overrides)), line
                assert not unused_parts(config, {}), line
