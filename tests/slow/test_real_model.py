"""`chat` with a real vision-language model, behind `transformers serve` on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

import pixo_ai

pytestmark = pytest.mark.slow
MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TOKENS_A_PICTURE = 64


class InTurns(pixo_ai.ChatAgent):
    """The board is set up at random, which would take more calls than the turns do."""

    def act(self, decisions):
        actions = decisions.sample(decisions.mask)
        for row in decisions["mover"].any(1).nonzero()[0]:
            (actions[row],) = super().act(decisions.alone(row))
        return actions


def with_one_tile(folder):
    """The real weights. By default each picture is enlarged and cut into 17 tiles, which takes 17 times as long."""
    from huggingface_hub import snapshot_download

    for path in Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])).iterdir():
        if path.name == "preprocessor_config.json":
            settings = json.loads(path.read_text()) | {"do_image_splitting": False, "size": {"longest_edge": 512}}
            (folder / path.name).write_text(json.dumps(settings))
        else:
            (folder / path.name).symlink_to(path)
    return str(folder)


def wait_until_up(server, address, log):
    with requests.Session() as session:
        session.trust_env = False
        for _ in range(600):
            assert server.poll() is None, log.read_text()
            try:
                return session.get(f"{address}/health", timeout=60).raise_for_status()
            except requests.RequestException:
                time.sleep(1)
    pytest.fail(log.read_text())


@pytest.fixture
def served(tmp_path_factory):
    """The model's name, and its url."""
    model, log = with_one_tile(tmp_path_factory.mktemp("model")), tmp_path_factory.mktemp("server") / "log"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu", "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, process_group=0) as server:
        try:
            wait_until_up(server, f"http://127.0.0.1:{port}", log)
            yield model, f"http://127.0.0.1:{port}/v1"
        finally:
            os.killpg(server.pid, signal.SIGKILL)  # the model has a process of its own


def test_smolvlm_plays_some_drawings_and_some_turns(served, answers, pixo, no_pictures):
    """One test, so that one worker starts one server. With -s, it prints what the model said."""
    shared = {"data": "doodles", "split": "play_val"}
    runs = {
        "drawings": (pixo_ai.ChatAgent, {"task": "reveal", "games": 2, "budget": 1}),
        "turns": (InTurns, {"field": "greedy", "players": 3, "games": 3, "max_turns": 2}),
    }
    for name, (kind, settings) in runs.items():
        agent = {"smol": kind(*served, max_tokens=8, temperature=0, parallel=1)}
        played = pixo_ai.compare(agent, **shared, **settings, out=name)
        said = pixo_ai.load_run(name).table("transcripts")
        print(played, said.drop(columns="record").to_string(), sep="\n", file=sys.__stdout__)
        assert said["output_tokens"].between(1, 8 * said["calls"]).all()
        assert (said["input_tokens"] > 2 * TOKENS_A_PICTURE).all()
        assert (said["unreadable"] + said["illegal"] == said["calls"] - 1 + said["replaced"]).all()
        assert pixo_ai.compare(agent, **shared, **settings, max_calls=0).results() == played.results()
        for record in Path(name).glob("games/*.jsonl"):
            pixo("replay", record)
        assert any("A picture that the model was sent" in page.read_text() for page in Path(name).glob("games/*.html"))
    assert set(said["turn"]) == {1, 2}
