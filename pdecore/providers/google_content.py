"""The Gemini API's generateContent."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from google import genai
from google.genai import errors, types

from pdecore.providers.failures import Failure, http_failure, unusable_reply
from pdecore.providers.proxies import client_options
from pdecore.providers.settings import ModelSettings
from pdecore.providers.types import Completion, Message, Usage
from pdecore.providers.wire import Stops, at, count_at, list_at, only_set, parse_json, text_at

_STOPS = Stops(
    complete={"STOP", ""},
    truncated={"MAX_TOKENS", "CONTINUATION"},
    blocked={
        "SAFETY",
        "RECITATION",
        "BLOCKLIST",
        "PROHIBITED_CONTENT",
        "SPII",
        "MODEL_ARMOR",
        "ESCALATION",
    },
)
MAX_CONTINUATIONS = 8
_ROLES = {"user": "user", "assistant": "model"}


class GoogleContent:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        versioned = re.fullmatch(r"(.+)/(v1(?:alpha|beta)?)", settings.base_url or "")
        options = types.HttpOptions(
            base_url=versioned[1] if versioned else settings.base_url,
            api_version=versioned[2] if versioned else None,
            timeout=math.ceil(settings.timeout * 1000),
            retry_options=types.HttpRetryOptions(attempts=1),
            client_args=client_options(settings.base_url),
        )
        self._client = genai.Client(vertexai=False, api_key=key, http_options=options)
        self._generation = only_set(
            temperature=settings.temperature,
            maxOutputTokens=settings.max_tokens,
            thinkingConfig=_thinking(settings.reasoning_effort),
        )
        self.sent = {"model": settings.model, **self._generation}

    def ask(self, system: str, messages: Sequence[Message]) -> Completion:
        request = only_set(
            contents=[{"role": _ROLES[m.role], "parts": [{"text": m.text}]} for m in messages],
            systemInstruction={"parts": [{"text": system}]} if system.strip() else None,
            generationConfig=self._generation,
        )
        body = self._send(request)
        reply = _read(body)
        # A long reply comes in instalments, each asked for with the token of the one before.
        for _ in range(MAX_CONTINUATIONS):
            token = text_at(body, "candidates", 0, "continuationToken")
            spent = reply.usage.output_tokens >= self.sent.get("maxOutputTokens", math.inf)
            if at(body, "candidates", 0, "finishReason") != "CONTINUATION" or not token or spent:
                break
            body = self._send(request | {"continuationToken": token})
            more = _read(body)
            reply = replace(
                more,
                text=reply.text + more.text,
                reasoning=reply.reasoning + more.reasoning,
                usage=reply.usage + more.usage,
            )
        return reply

    def _send(self, request: dict[str, Any]) -> object:
        # As extra_body the request goes out exactly as `sent` records it.
        config = types.GenerateContentConfig(
            http_options=types.HttpOptions(extra_body=request),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,
        )
        try:
            answer = self._client.models.generate_content(
                model=self.sent["model"], contents="replaced by extra_body", config=config
            )
        except errors.APIError as error:
            headers = getattr(error.response, "headers", {})
            raise http_failure(error.code, headers, json.dumps(error.details)) from None
        response = answer.sdk_http_response
        return parse_json(response.body) if response and response.body else None


def _read(body: object) -> Completion:
    candidate = at(body, "candidates", 0)
    block_reason = text_at(body, "promptFeedback", "blockReason")
    if not (isinstance(candidate, dict) or block_reason or at(body, "usageMetadata")):
        raise unusable_reply(body)
    stop_reason, advice = _STOPS.read(text_at(candidate, "finishReason"))
    if at(candidate, "finishReason") == "PUP_LIMITED_DISABLED":
        raise Failure("key", "the account is limited under the Prohibited Use Policy", 200)
    if block_reason:
        stop_reason, advice = "blocked", f"the provider blocked the prompt ({block_reason})"
    parts = list_at(candidate, "content", "parts")
    return Completion(
        text="".join(text_at(part, "text") for part in parts if not at(part, "thought")),
        reasoning="".join(text_at(part, "text") for part in parts if at(part, "thought")),
        stop_reason=stop_reason,
        usage=_usage(at(body, "usageMetadata")),
        served_model=text_at(body, "modelVersion"),
        advice=advice,
    )


def _thinking(effort: str | None) -> dict[str, Any] | None:
    if effort is None:
        return None
    if effort in ("none", "0"):
        return {"thinkingBudget": 0}
    if effort.isdecimal():
        return {"thinkingBudget": int(effort), "includeThoughts": True}
    return {"thinkingLevel": effort.upper(), "includeThoughts": True}


def _usage(counts: object) -> Usage:
    thoughts = count_at(counts, "thoughtsTokenCount")
    return Usage(
        input_tokens=count_at(counts, "promptTokenCount"),
        output_tokens=count_at(counts, "candidatesTokenCount") + thoughts,
        reasoning_tokens=thoughts,
        cached_tokens=count_at(counts, "cachedContentTokenCount"),
    )
