"""The environments and tournaments. Observations and masks are built, and actions are legal and random."""

import multiprocessing
import os
import random
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

from pixo_ai.harness.agents import random_legal
from pixo_ai.harness.entrants import entrants_of
from pixo_ai.harness.evaluator import Schedule, evaluate
from pixo_ai.harness.timing import DECISIONS, Figure, Work, figure, leduc_work, rates
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.envs.aec import PixoAEC
from pixo_ai.tasks.board.envs.gymnasium_envs import PixoVectorEnv
from pixo_ai.tasks.board.task import Board
from pixo_ai.tasks.board.tournament.evaluation import TournamentEvaluation

FIRST_STEP = "from pixo_ai import pixo_v0; e = pixo_v0.env(); e.reset(); e.step(e.last()[0]['action_mask'].argmax())"


def vector_work(games: int, threads: int = 1) -> Work:
    env = PixoVectorEnv(games, opponents=None, threads=threads)
    rng = np.random.default_rng(0)
    observations, info = env.reset(seed=0)

    def work() -> int:
        nonlocal info
        resting = np.count_nonzero(env.stepper.is_over)
        info = env.step(random_legal(info["action_mask"], rng.integers(2**31, size=games)), out=observations)[-1]
        return games - int(resting)

    for _ in range(300):  # until games are at every stage, and some end at each step
        work()
    return work


def aec_work(env: Any) -> Work:
    rng = random.Random(0)

    def work() -> int:
        env.reset(seed=rng.getrandbits(30))
        decisions = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            decisions += not (terminated or truncated)
            env.step(None if terminated or truncated else rng.choice(seen["action_mask"].nonzero()[0]))
        return decisions

    return work


def vector(seconds: float) -> Iterator[Figure]:
    ours, peer, many = rates(seconds, vector_work(1024), leduc_work(), vector_work(10_240))
    yield figure("make_vec, 1,024 games", DECISIONS, ours, "OpenSpiel's leduc_poker", peer)
    yield figure("make_vec, 10,240 games", DECISIONS, many, "1,024 games", ours)
    sizes = []
    for games in (1024, 2048):
        tracemalloc.start()
        vector_work(games)
        sizes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    yield figure("Peak memory of one more game", "bytes", (sizes[1] - sizes[0]) / 1024, "10 kB", 10_000)


def pgx_work(name: str, games: int) -> Work:
    """Jitted and batched, with random legal actions and Pgx's own autoreset."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)  # type: ignore[arg-type]
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, choice, chance = jax.random.split(key, 3)
        draws = jax.random.uniform(choice, state.legal_action_mask.shape)
        actions = (state.legal_action_mask * (1 + draws)).argmax(1)
        return step(state, actions, jax.random.split(chance, games)), key

    key = jax.random.key(0)
    state = jax.vmap(env.init)(jax.random.split(key, games))

    def work() -> int:
        nonlocal state, key
        state, key = advance(state, key)
        state.observation.block_until_ready()
        return games

    return work


def pgx(seconds: float) -> Iterator[Figure]:
    """JAX may use every core, and we use one. It gets a process of its own, since its threads do not survive a fork."""
    names = ("leduc_holdem", "connect_four")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        ours, *peers = pool.submit(_beside_pgx, seconds, names).result()
    for name, peer in zip(names, peers, strict=True):
        yield figure("make_vec, 1,024 games", DECISIONS, ours, f"Pgx's {name}", peer)


def _beside_pgx(seconds: float, names: tuple[str, ...]) -> list[float]:
    os.environ["JAX_PLATFORMS"] = "cpu"
    return rates(seconds, vector_work(1024), *(pgx_work(name, 1024) for name in names))


def aec(seconds: float) -> Iterator[Figure]:
    from pettingzoo.classic.connect_four import connect_four

    ours, peer = rates(seconds, aec_work(PixoAEC()), aec_work(connect_four.env()))
    yield figure("The AEC environment", DECISIONS, ours, "PettingZoo's connect_four_v3", peer)


def _rate_at(start: float, seconds: float) -> float:
    work = vector_work(1024)
    time.sleep(max(start - time.time(), 0))
    return rates(seconds, work)[0]


def cores(seconds: float) -> Iterator[Figure]:
    two, one = rates(seconds, vector_work(10_240, threads=2), vector_work(10_240))
    yield figure("10,240 games, threads=2", DECISIONS, two, "one thread", one)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(_rate_at, (0, 0), (0.5, 0.5)))
        alone = pool.submit(_rate_at, 0, seconds).result()
        together = sum(pool.map(_rate_at, [time.time() + 1.5] * 2, (seconds, seconds)))
    yield figure("Two processes of 1,024 games", DECISIONS, together, "one process", alone)


def tournament(seconds: float) -> Iterator[Figure]:
    def work(agent: str, field: str) -> Work:
        def play() -> int:
            board = Board(field=field, split="play_val")
            played: Any = evaluate(TournamentEvaluation(board, entrants_of(agent, load_player), Schedule(10_000)))
            return int(played.matches[0].outcomes.decisions.sum())

        return play

    for agent, field in (("information", "greedy"), ("tactician", "tactician")):
        ours, table = rates(seconds, work(agent, field), vector_work(2048))
        yield figure(f"10,000 games, {agent} against {field}", DECISIONS, ours, "the table alone", table)


def start(seconds: float) -> Iterator[Figure]:
    def work(code: str) -> Work:
        return lambda: 1 + subprocess.run([sys.executable, "-c", code], check=True).returncode

    ours, peer = rates(0, work(FIRST_STEP), work("import numba, pettingzoo"))
    yield figure("A new process, to its first step", "seconds", 1 / ours, "importing numba and pettingzoo", 1 / peer)
