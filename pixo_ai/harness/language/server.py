"""Ask an OpenAI-compatible server, and never pay twice for an answer. The key goes to the server, and nowhere else."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pixo_ai.core.cache import ANSWERS, cached
from pixo_ai.core.errors import PausedError, PixoError, check_integer, check_number
from pixo_ai.core.run_folders import read_json, write_json
from pixo_ai.harness.language.calls import count_call

USUAL_KEY_VARIABLE = "OPENAI_API_KEY"
NO_KEY = "none"  # the library wants one, though a local server does not
SHORTEST_SECRET = 8  # a stand-in such as "cat" must not be struck from the answers
REPLY_FILE = "reply.json"
FILTERED = ("content_filter", "content_policy_violation")
KEPT = "Every answer so far is cached, so nothing is paid for twice."
LONGEST_REASON = 400


class Reply(NamedTuple):
    text: str
    model: str
    input_tokens: int = 0
    output_tokens: int = 0


def check_url(url: Any) -> str:
    """An error never repeats the url, which may hold a secret."""
    try:
        parts = urlsplit(url if isinstance(url, str) and url.isprintable() else "")
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise PixoError("chat needs the url of a server, as in +parts.NAME.url=http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise PixoError(
            "a run stores its url, so that may hold no password and no query. Put the key into the environment "
            f"variable {USUAL_KEY_VARIABLE}."
        )
    return url.rstrip("/")


@dataclass(frozen=True)
class Server:
    """Where to ask. It holds the name of the key's variable, and not the key."""

    url: str
    key_variable: str
    retries: int
    timeout: float

    def __post_init__(self) -> None:
        check_integer("retries", self.retries, 0, 1000)
        check_number("timeout", self.timeout, 0.001)
        self.key()

    def key(self) -> str:
        """An error never repeats the variable's name, since a user may have given the key in its place."""
        key = os.environ.get(str(self.key_variable), "").strip()
        if not key and self.key_variable != USUAL_KEY_VARIABLE:
            raise PixoError("key_variable must be the name of an environment variable that is set, and holds the key.")
        if not (key.isascii() and key.isprintable()):
            raise PixoError(
                f"{self.key_variable} holds a line break or another character that no key has. Set it anew."
            )
        return key or NO_KEY

    def client(self) -> Any:
        """It retries by itself: after `Retry-After`, or else with exponential backoff."""
        import openai

        return openai.OpenAI(base_url=self.url, api_key=self.key(), max_retries=self.retries, timeout=self.timeout)

    def reply(self, client: Any, request: Mapping[str, Any], stream: int) -> Reply:
        """From the cache, or else from the server.

        Args:
            client: What `client` gave.
            request: The body of a chat completion.
            stream: The decision's random integer. Many episodes begin with the same question, and if they shared one
                sampled answer, they would not be independent.
        """

        def write(folder: Path) -> None:
            count_call()
            write_json(folder / REPLY_FILE, self._call(client, request)._asdict())

        stored = read_json(cached(ANSWERS, [self.url, request, stream], write) / REPLY_FILE)
        return Reply(*(stored[name] for name in Reply._fields))

    def _call(self, client: Any, request: Mapping[str, Any]) -> Reply:
        import openai

        fields = dict(request)
        model = fields.pop("model")
        try:
            completion = client.chat.completions.create(model=model, messages=fields.pop("messages"), extra_body=fields)
            return self._reply_in(completion, model)
        except openai.APIStatusError as error:
            if error.code in FILTERED:  # it would refuse this question for ever, so that is its answer
                return Reply("", model)
            failure = self._refusal(error)
        except openai.APITimeoutError:
            failure = f"did not answer in {self.timeout:g} seconds. Check it, or give a higher timeout."
        except openai.APIConnectionError:
            failure = "cannot be reached. Start it, or check the url."
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            failure = "did not answer with a chat completion. Check the url, which often ends in /v1."
        # Out here it has no context, which would hold the request and its key.
        raise PausedError(f"the server at {self.url} {failure} {KEPT}")

    def _reply_in(self, completion: Any, model: str) -> Reply:
        message = completion.choices[0].message
        content = message.content or message.refusal or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        usage = [
            max(int(getattr(completion.usage, name, 0) or 0), 0) for name in ("prompt_tokens", "completion_tokens")
        ]
        return Reply(self._harmless(content), self._harmless(str(completion.model or model)), *usage)

    def _refusal(self, error: Any) -> str:
        status = error.status_code
        if status == 401:  # servers quote a part of a wrong key
            return f"refused the key (401). Set the environment variable {self.key_variable} to a valid one."
        reason = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = " ".join(self._harmless(str(reason or "")).split())[:LONGEST_REASON]
        if status == 429 or status >= 500:
            wait = self._harmless(error.response.headers.get("retry-after", ""))[:40]
            fix = f"Its Retry-After is {wait}. Go on after that." if wait else "Go on later."
        else:
            fix = "Check the url, the model and the request, and that the model takes pictures if it is sent any."
        return f'answered {status}: "{said}". {fix}'

    def _harmless(self, text: str) -> str:
        """Without the key, which a server may echo, and without half characters, which could not be sent back."""
        key = self.key()
        if len(key) >= SHORTEST_SECRET:
            text = text.replace(key, "[key]")
        return text.encode(errors="replace").decode()
