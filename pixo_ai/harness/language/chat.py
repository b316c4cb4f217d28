"""The agent `chat`: a language model behind any OpenAI-compatible server."""

import json
import os
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.core.cache import ANSWERS
from pixo_ai.core.errors import PixoError, check_choice, check_integer, check_number, notify
from pixo_ai.core.paths import cache_folder, cache_root
from pixo_ai.core.text import read_text
from pixo_ai.harness.agents import Agent, TaskDecisions
from pixo_ai.harness.language.questions import ILLEGAL, UNREADABLE, Question, check_narrator
from pixo_ai.harness.language.server import USUAL_KEY_VARIABLE, Server, check_url
from pixo_ai.harness.language.transcripts import Transcript

RULES = "{rules}"
PROMPT = (
    f"{RULES}\n\nYou will be told your situation, and what you may answer. Play as well as you can. You may reason "
    'briefly first. End your reply with a line of the form "Answer: ..." that holds nothing else.'
)
TRIES = 2
MAX_PARALLEL = 256
OUR_FIELDS = ("model", "messages", "stream", "n")
Message = dict[str, Any]


class ChatAgent(Agent):
    """A language model as a player of any task that has words. Its built-in name is `chat`.

    It is asked once for each decision, with the rules and the situation, and remembers nothing else. An answer that is
    unreadable or illegal is asked for once more, and then replaced by a pass or a seeded legal move.

    Args:
        model: The name by which the server knows it.
        url: Of an OpenAI-compatible server, such as `http://127.0.0.1:8000/v1`. There is no default.
        sees: With `pictures` it has no classifier, and is sent the sheets. With `beliefs` it is told what the run's
            classifier predicts, and is sent no picture. `both` gives it the two.
        sheet_size: The side of its pictures, in pixels. None takes the run's.
        prompt: The system message, as a text or as the path of a file. The rules take the place of `{rules}`.
        temperature: By default, the server's.
        max_tokens: Of a reply. By default, the server's.
        request: More fields for each request, such as `{"reasoning_effort": "low"}`.
        parallel: How many calls may be under way at once.
        retries: Of a call that fails, or that the server puts off.
        timeout: For each try, in seconds.
        key_variable: The environment variable that holds the key. If the usual one is not set, none is needed.

    Example:
        >>> mine = pixo_ai.ChatAgent("HuggingFaceTB/SmolVLM-256M-Instruct", "http://127.0.0.1:8000/v1")
        >>> pixo_ai.compare([mine], task="reveal", data="doodles", games=20, out="runs/chat")
    """

    costly = True

    def __init__(
        self,
        model: str | None = None,
        url: str | None = None,
        sees: str = "pictures",
        sheet_size: int | None = 224,
        prompt: str | os.PathLike[str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        request: Mapping[str, Any] | None = None,
        parallel: int = 8,
        retries: int = 5,
        timeout: float = 300,
        key_variable: str = USUAL_KEY_VARIABLE,
    ) -> None:
        if not isinstance(model, str) or not model:
            raise PixoError(
                "chat needs a model and a url, as in agents=[mine] +parts.mine._target_=chat +parts.mine.model=NAME "
                "+parts.mine.url=URL."
            )
        self.server = Server(check_url(url), key_variable, retries, timeout)
        self.needs = _needs(sees, sheet_size)
        self.reads_beliefs = sees != "pictures"
        self.prompt = _prompt(prompt)
        self.request = {"model": model, **_fields(request)}
        if temperature is not None:
            self.request["temperature"] = check_number("temperature", temperature, 0)
        if max_tokens is not None:
            self.request["max_tokens"] = check_integer("max_tokens", max_tokens, 1)
        self.parallel = check_integer("parallel", parallel, 1, MAX_PARALLEL)
        if missing := [name for name in ("openai", "rapidfuzz") if not find_spec(name)]:
            raise PixoError(f'chat needs {missing[0]}. Run `pip install ".[chat]"` in your clone of pixo-ai.')

    def prepare(self, briefing: Any) -> None:
        if not cache_folder(ANSWERS).is_relative_to(cache_root()):
            notify(f"{cache_root()} cannot be written, so a stopped run would pay again. Set PIXO_CACHE to a folder.")

    def messages(self, rules_text: str, question: Question) -> list[Message]:
        """What the model is sent, in OpenAI's protocol. Override it for examples, or for another layout.

        Args:
            rules_text: As the briefing has it.
            question: The decision that is due.
        """
        return [
            {"role": "system", "content": self.prompt.replace(RULES, rules_text)},
            {"role": "user", "content": question.content()},
        ]

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        rules_text = check_narrator(decisions.narrator).rules_text
        questions = decisions.questions()
        actions = decisions.sample(decisions.mask)
        has_stopped = threading.Event()

        def decide(row: int) -> None:
            if has_stopped.is_set():
                return
            try:
                action, transcript = self._ask(client, rules_text, questions[row], int(decisions.streams[row]))
            except BaseException:
                has_stopped.set()
                raise
            if action is not None:
                actions[row] = action
            transcripts[row] = transcript

        transcripts: dict[int, Transcript] = {}
        # Leaving the pool waits for the calls that are under way, so that what has been paid for gets cached.
        with self.server.client() as client, ThreadPoolExecutor(self.parallel) as pool:
            try:
                list(pool.map(decide, range(len(decisions))))
            finally:
                has_stopped.set()
        for row in range(len(decisions)):
            decisions.keep(row, transcripts[row])
        return actions

    def _ask(self, client: Any, rules_text: str, question: Question, stream: int) -> tuple[int | None, Transcript]:
        """The action is None if no answer would do, and there is no pass."""
        transcript = Transcript(self.messages(rules_text, question), calls=0)
        while True:
            reply = self.server.reply(client, self.request | {"messages": transcript.messages}, stream)
            reading = question.read(reply.text)
            transcript.messages.append({"role": "assistant", "content": reply.text or "(no answer)"})
            transcript.model = reply.model
            transcript.calls += 1
            transcript.input_tokens += reply.input_tokens
            transcript.output_tokens += reply.output_tokens
            transcript.unreadable += reading.fault == UNREADABLE
            transcript.illegal += reading.fault == ILLEGAL
            if reading.action is not None:
                return reading.action, transcript
            if transcript.calls == TRIES:
                transcript.replaced = True
                return question.passing, transcript
            transcript.messages.append({"role": "user", "content": reading.advice})


def _needs(sees: str, sheet_size: int | None) -> dict[str, Any]:
    size = {} if sheet_size is None else {"sheet_size": sheet_size}
    seats: dict[str, dict[str, Any]] = {
        "pictures": {"eyes": "none", **size},
        "beliefs": {"guess": "words", "observe": "beliefs"},
        "both": {"guess": "words", "observe": "pixels", **size},
    }
    return seats[check_choice("value of sees", sees, seats)]


def _prompt(prompt: Any) -> str:
    """A mistyped path must not be sent as the prompt."""
    if prompt is None:
        return PROMPT
    if not isinstance(prompt, str | os.PathLike):
        raise PixoError(f"prompt must be a text or the path of a file, not {prompt!r}.")
    given = os.fspath(prompt)
    if os.path.isfile(given):
        if not (text := read_text(Path(given))).strip():
            raise PixoError(f"{given} is empty, so the model would not be told the rules. Write the prompt into it.")
        return text
    is_text = isinstance(prompt, str) and (RULES in given or " " in given) and not given.endswith((".txt", ".md"))
    if not is_text:
        raise PixoError(f"there is no file {given} with a prompt. Check the path, or give the text itself.")
    return given


def _fields(request: Any) -> dict[str, Any]:
    """As they are sent."""
    try:
        fields = json.loads(json.dumps({**(request or {})}, allow_nan=False))
    except (TypeError, ValueError):
        raise PixoError('request must be a dict that JSON can hold, such as {"top_p": 0.9}.') from None
    if taken := [name for name in OUR_FIELDS if name in fields]:
        raise PixoError(f"chat sets the field {taken[0]} of a request itself. Leave it out.")
    return fields
