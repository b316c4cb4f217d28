"""An OpenAI-compatible server on loopback, which answers as a test tells it to."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pixo_ai


class Raw(NamedTuple):
    """In place of a completion."""

    status: int
    body: object = None
    headers: dict = {}


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def pictures_in(request):
    parts = [
        part for message in request["messages"] if isinstance(message["content"], list) for part in message["content"]
    ]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


def first_option(request):
    """It plays by the text alone: the first option, or else the first word of the list."""
    options = re.findall(r'"([^"]+)"', text_of(request["messages"][1]).rpartition("\n")[2])
    words = re.search(r"The list of words has \d+: ([^,]+)", request["messages"][0]["content"])
    return f"Let me think.\nAnswer: {options[0] if options else words[1]}"


class Stub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = first_option
        self.requests, self.keys = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def agent(self, **arguments):
        return pixo_ai.ChatAgent("stub", self.url, **{"sees": "beliefs", "retries": 0} | arguments)

    def overrides(self, **arguments):
        part = {"_target_": "chat", "model": "stub", "url": self.url, "sees": "beliefs", "retries": 0} | arguments
        return [f"+parts.mine.{key}={value}" for key, value in part.items()]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        answer = self.server.answer(request) if self.path == "/v1/chat/completions" else Raw(404, "Not Found")
        if not isinstance(answer, Raw):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
            usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
            answer = Raw(200, {"model": "stub-1", "choices": [choice], "usage": usage})
        is_text = isinstance(answer.body, str)
        body = (answer.body if is_text else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "text/html" if is_text else "application/json", "Content-Length": len(body)}
        for name, value in (headers | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
