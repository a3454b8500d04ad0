"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any

import anthropic

from pdecore.providers.failures import http_failure, unusable_reply
from pdecore.providers.proxies import client_options
from pdecore.providers.settings import ModelSettings
from pdecore.providers.texts import join_lines
from pdecore.providers.types import Completion, Message, Usage
from pdecore.providers.wire import Stops, at, count_at, list_at, only_set, parse_json, text_at

# Unlike the others, this API has no default.
DEFAULT_MAX_TOKENS = 16_384
_STOPS = Stops(
    complete={"end_turn", "stop_sequence", ""},
    truncated={"max_tokens", "model_context_window_exceeded"},
    blocked={"refusal"},
)


class AnthropicMessages:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        # The SDK adds the version, which users of other servers are used to writing.
        base_url = settings.base_url and settings.base_url.removesuffix("/v1")
        self._client = anthropic.Anthropic(
            api_key=key,
            base_url=base_url,
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(**client_options(base_url)),
        )
        self._create = self._client.messages.with_raw_response.create
        # Without a timeout in the call itself, the SDK refuses large values of max_tokens.
        self._timeout = anthropic.Timeout(settings.timeout, connect=min(settings.timeout, 20))
        reasoning = _reasoning(settings.reasoning_effort)
        budget = count_at(reasoning, "thinking", "budget_tokens")
        self.sent = only_set(
            model=settings.model,
            max_tokens=settings.max_tokens or DEFAULT_MAX_TOKENS + budget,
            temperature=settings.temperature,
            **reasoning,
        )

    def ask(self, system: str, messages: Sequence[Message]) -> Completion:
        turns: list[dict[str, Any]] = [
            {"role": message.role, "content": [{"type": "text", "text": message.text}]}
            for message in messages
        ]
        # The mark on the newest turn caches the conversation for the next request, and the one
        # on the system prompt serves other sessions too.
        for turn in turns[-1:]:
            turn["content"] = _cached(messages[-1].text)
        prompt = only_set(messages=turns, system=_cached(system) if system.strip() else None)
        try:
            # The SDK has no argument for temperature, which older models still take.
            answer = self._create(
                model=self.sent["model"],
                max_tokens=self.sent["max_tokens"],
                messages=[],
                extra_body=self.sent | prompt,
                timeout=self._timeout,
            )
            answer.http_response.read()
        except anthropic.APIStatusError as error:
            response = error.response
            raise http_failure(response.status_code, response.headers, response.text) from None
        return _read(parse_json(answer.http_response.text))


def _read(body: object) -> Completion:
    if not isinstance(at(body, "content"), list) and not text_at(body, "stop_reason"):
        raise unusable_reply(body)
    blocks = list_at(body, "content")
    stop_reason, advice = _STOPS.read(text_at(body, "stop_reason"))
    if at(body, "stop_reason") == "model_context_window_exceeded":
        advice = "the reply was cut off because the model's context window is full"
    return Completion(
        text="\n".join(text_at(b, "text") for b in blocks if at(b, "type") == "text"),
        reasoning=join_lines(*(text_at(block, "thinking") for block in blocks)),
        stop_reason=stop_reason,
        usage=_usage(at(body, "usage")),
        served_model=text_at(body, "model"),
        advice=advice,
    )


def _reasoning(effort: str | None) -> dict[str, Any]:
    if effort is None:
        return {}
    if effort in ("none", "0"):
        return {"thinking": {"type": "disabled"}}
    if effort.isdecimal():
        return {"thinking": {"type": "enabled", "budget_tokens": int(effort)}}
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}


def _cached(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def _usage(counts: object) -> Usage:
    read = count_at(counts, "cache_read_input_tokens")
    written = count_at(counts, "cache_creation_input_tokens")
    return Usage(
        input_tokens=count_at(counts, "input_tokens") + read + written,
        output_tokens=count_at(counts, "output_tokens"),
        reasoning_tokens=count_at(counts, "output_tokens_details", "thinking_tokens"),
        cached_tokens=read,
        cache_write_tokens=written,
    )
