"""The shape of the package. grimp sees imports inside functions, and under TYPE_CHECKING too."""

import re
from graphlib import TopologicalSorter

import grimp
import pytest

from pixo_ai.core.paths import PACKAGE

FOLDERS = ["core", "nn", "drawings", "eyes", "hands", "harness", "learning", "reports", "tasks", "runs", "play", "cli"]
NAMED_MODULE = re.compile(r"""["'](pixo_ai(?:\.\w+)+)[:"']""")


@pytest.fixture(scope="module")
def imports():
    graph = grimp.build_graph("pixo_ai", include_external_packages=True, cache_dir=None)
    ours = [module for module in graph.modules if module.startswith("pixo_ai")]
    return {module: graph.find_modules_directly_imported_by(module) for module in ours}


def folder_of(module):
    package, _, rest = module.partition(".")
    folder = rest.partition(".")[0]
    return folder if package == "pixo_ai" and folder in FOLDERS else None


def pairs(imports):
    return [(module, other) for module, others in imports.items() for other in others if folder_of(module)]


def named_by_text():
    """A name such as `module:Class` is an import too."""
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        yield from ((module, other) for other in NAMED_MODULE.findall(path.read_text(encoding="utf-8")))


def test_every_folder_has_a_place():
    assert sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py")) == sorted(FOLDERS)


def test_a_folder_imports_only_from_those_before_it(imports):
    places = {folder: place for place, folder in enumerate(FOLDERS)}
    ours = [
        pair for pair in (*pairs(imports), *named_by_text()) if folder_of(pair[0]) and pair[1].startswith("pixo_ai")
    ]
    assert len(ours) > 1000
    upward = [pair for pair in ours if places.get(folder_of(pair[1]), len(FOLDERS)) > places[folder_of(pair[0])]]
    assert upward == [("pixo_ai.cli.main", "pixo_ai")]  # for its version


def test_there_is_no_circle(imports):
    TopologicalSorter(imports).prepare()


def test_only_play_imports_a_task_and_no_task_another(imports):
    into_tasks = [(module, other) for module, other in pairs(imports) if other.startswith("pixo_ai.tasks.")]
    outside = [pair for pair in into_tasks if pair[0].split(".")[:3] != pair[1].split(".")[:3]]
    assert {folder_of(module) for module, _ in outside} == {"play"}


def test_only_runs_knows_hydra(imports):
    assert {folder_of(module) for module, other in pairs(imports) if other in ("hydra", "omegaconf")} == {"runs"}
