"""Chat completions, as spoken by OpenAI and by compatible servers."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import openai

from pdecore.providers.failures import http_failure, unusable_reply
from pdecore.providers.proxies import client_options
from pdecore.providers.settings import ModelSettings
from pdecore.providers.types import Completion, Message, Usage
from pdecore.providers.wire import Stops, at, count_at, list_at, only_set, parse_json, text_at

_STOPS = Stops(
    # Gateways pass on the words of the provider behind them, in its letter case.
    complete={"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", ""},
    truncated={"length", "model_length", "max_tokens"},
    blocked={"content_filter", "refusal", "safety"},
)


def token_limit_name(base_url: str | None) -> str:
    """OpenAI's reasoning models refuse max_tokens; some other servers ignore its successor."""
    hosted = (".openai.com", ".openai.azure.com")
    is_openai = base_url is None or (urlsplit(base_url).hostname or "").endswith(hosted)
    return "max_completion_tokens" if is_openai else "max_tokens"


class OpenAIChat:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        self._client = openai.OpenAI(
            api_key=key,
            base_url=settings.base_url,
            timeout=openai.Timeout(settings.timeout, connect=min(settings.timeout, 20)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(**client_options(settings.base_url)),
        )
        self._create = self._client.chat.completions.with_raw_response.create
        self.sent = only_set(
            model=settings.model,
            temperature=settings.temperature,
            reasoning_effort=settings.reasoning_effort,
            **{token_limit_name(settings.base_url): settings.max_tokens},
        )

    def ask(self, system: str, messages: Sequence[Message]) -> Completion:
        turns: list[Any] = [{"role": "system", "content": system}] if system.strip() else []
        turns += [{"role": message.role, "content": message.text} for message in messages]
        try:
            # The SDK walks typed arguments item by item, which for a long history doubles the
            # processor time of a request; extra_body goes as it is.
            answer = self._create(messages=[], extra_body={"messages": turns}, **self.sent)
        except openai.APIStatusError as error:
            response = error.response
            raise http_failure(response.status_code, response.headers, response.text) from None
        return _read(parse_json(answer.http_response.text))


def _read(body: object) -> Completion:
    choice = at(body, "choices", 0)
    message, finish = at(choice, "message"), text_at(choice, "finish_reason").lower()
    if at(choice, "error") or finish in ("error", "abort"):
        raise unusable_reply(choice)
    if not isinstance(message, dict) and finish not in _STOPS.truncated | _STOPS.blocked:
        raise unusable_reply(body)
    if not isinstance(at(message, "content"), str | list | None):
        raise unusable_reply(body)
    parts = [part for part in list_at(message, "content") if at(part, "type") == "text"]
    refusal = text_at(message, "refusal")
    stop_reason, advice = _STOPS.read("refusal" if refusal else finish)
    return Completion(
        text=text_at(message, "content") or "".join(text_at(part, "text") for part in parts),
        reasoning=text_at(message, "reasoning_content") or text_at(message, "reasoning"),
        stop_reason=stop_reason,
        usage=_usage(at(body, "usage")),
        served_model=text_at(body, "model"),
        advice=f"{advice}: {refusal}" if refusal else advice,
    )


def _usage(counts: object) -> Usage:
    prompt = count_at(counts, "prompt_tokens")
    # Some compatible servers count reasoning in the total only.
    output = max(count_at(counts, "completion_tokens"), count_at(counts, "total_tokens") - prompt)
    return Usage(
        input_tokens=prompt,
        output_tokens=output,
        reasoning_tokens=count_at(counts, "completion_tokens_details", "reasoning_tokens"),
        cached_tokens=count_at(counts, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=count_at(counts, "prompt_tokens_details", "cache_write_tokens"),
    )
