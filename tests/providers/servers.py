"""Loopback stand-ins for the OpenAI, Anthropic and Google APIs.

    with Server(["QUERY: sin(pi*x)", error(500), DROP, "COMPUTE: solve"]) as server:
        provider = make_provider(server.settings("openai"))

A responder is a list, whose last entry repeats, or a function of the `Request`. It gives a
`Response`, or a string that becomes an ordinary reply in the format that the request used.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pdecore.providers import ModelSettings

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass(frozen=True)
class Response:
    body: object = b""  # Bytes go as they are, anything else as JSON.
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0
    fault: str | None = None


DROP = Response(fault="drop")
CUT_SHORT = Response(b'{"choices": [', fault="cut short")
HANG = Response(delay=3600, fault="drop")  # Until the server closes.


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict  # Names in lower case.
    body: dict

    @property
    def provider(self):
        if self.path.endswith(":generateContent"):
            return "google"
        return "anthropic" if self.path.endswith("/messages") else "openai"

    @property
    def turns(self):
        """(role, text) of each turn in any format, without the system prompt."""
        return [
            (turn["role"].replace("model", "assistant"), _text(turn))
            for turn in self.body.get("messages") or self.body["contents"]
            if turn["role"] != "system"
        ]

    @property
    def system(self):
        if self.provider == "openai":
            return "".join(_text(m) for m in self.body["messages"] if m["role"] == "system")
        return _text(self.body.get("systemInstruction") or {"content": self.body.get("system")})


def _text(turn):
    content = turn.get("content") or turn.get("parts") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def openai_reply(content, finish="stop", usage=None, **message):
    message = {"role": "assistant", "content": content, **message}
    return Response(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": "stand-in-1",
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": usage or {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
        }
    )


def anthropic_reply(blocks, finish="end_turn", usage=None):
    return Response(
        {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "stand-in-1",
            "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks],
            "stop_reason": finish,
            "usage": usage or {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
    )


def google_reply(parts, finish="STOP", usage=None):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    content = {"role": "model", **({"parts": parts} if parts else {})}
    usual = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    return Response(
        {
            "candidates": [{"content": content, "finishReason": finish}],
            "usageMetadata": usage or usual,
            "modelVersion": "stand-in-1",
        }
    )


def reply(provider, text):
    if provider == "openai":
        return openai_reply(text)
    return {"anthropic": anthropic_reply, "google": google_reply}[provider]([text])


def error(status, message="the stand-in failed", /, *, retry_after=None, **fields):
    """All three APIs nest their errors under "error". `retry_after=0` makes a retry immediate."""
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response({"error": {"message": message, **fields}}, status, headers)


class Server(ThreadingHTTPServer):
    """`requests` lists what came, and `peak` is the most that were in hand at once."""

    request_queue_size = 1024

    def __init__(self, responder, *, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.responder, self.latency = responder, latency
        self.requests, self.peak, self._active = [], 0, 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self.shutdown()
        self.server_close()

    def base_url(self, provider="openai"):
        return f"{self.url}/v1" if provider == "openai" else self.url

    def settings(self, provider="openai", **more):
        written = {"provider": provider, "model": "stand-in", "base_url": self.base_url(provider)}
        return ModelSettings.model_validate(written | more)

    def play(self, responder):
        """Start again with another responder and an empty record."""
        with self._lock:
            self.responder, self.requests, self.peak = responder, [], 0

    def answer(self, request):
        with self._lock:
            index = len(self.requests)
            self.requests.append(request)
            self._active += 1
            self.peak = max(self.peak, self._active)
        try:
            script = self.responder
            answer = script(request) if callable(script) else script[min(index, len(script) - 1)]
            response = reply(request.provider, answer) if isinstance(answer, str) else answer
            return DROP if self._closed.wait(self.latency + response.delay) else response
        finally:
            with self._lock:
                self._active -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # The client timed out or was killed.
            return

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:
            raise ConnectionError
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.answer(Request(self.path, headers, json.loads(sent)))
        self.close_connection = response.fault is not None
        if response.fault == "drop":
            return
        body = response.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        missing = 100 if response.fault == "cut short" else 0
        self.send_header("Content-Length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
