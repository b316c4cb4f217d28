import json
import shutil
from pathlib import Path

import pytest
import yaml


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


@pytest.mark.slow
def test_a_sweep_becomes_one_report(pixo, monkeypatch):
    monkeypatch.setattr("sys.argv", ["pixo"])
    pixo(
        "compare",
        "-m",
        "seed=1,2,3",
        "agents=[tactician]",
        "field=greedy",
        "games=40",
        "data.split=play_val",
        "out=sweep",
    )
    shutil.copytree("sweep/0", "sweep/copy")
    shutil.copytree("sweep/1", "sweep/damaged", ignore=shutil.ignore_patterns("config.yaml"))
    Path("empty").mkdir()
    printed = pixo("report", "sweep", "empty", "--out", "merged")
    assert f"{Path('sweep/copy')} repeats {Path('sweep/0')}" in printed
    assert "damaged has no config.yaml, and is left out" in printed
    assert "empty holds no whole run" in printed
    assert "tactician wins" in results("merged")["lead"]
    (pooled,) = results("merged")["pooled"]
    assert pooled["seeds"] == 3
    assert pooled["iqm"] == pytest.approx(pooled["mean"])
    assert pooled["mean"] == pytest.approx(
        sum(results(f"sweep/{job}")["matches"][0]["win_rate"] for job in range(3)) / 3
    )
    assert yaml.safe_load(Path("sweep/2/config.yaml").read_text())["seed"] == 3
