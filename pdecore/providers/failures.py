"""Sort a failed request by what to do next: wait and retry, or stop for a stated reason."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pdecore.providers.types import Outcome
from pdecore.providers.wire import at, count_at, list_at, parse_json, text_at

_TRANSIENT = {"rate_limited", "server_error", "timeout", "connection", "malformed"}
_QUOTA_CODES = {"insufficient_quota", "billing_error", "billing_hard_limit_reached"}
_CONTEXT_CODES = {"context_length_exceeded", "exceed_context_size_error"}
# Anthropic, Google and vLLM have no code for these two faults, only their words.
_CONTEXT_WORDS = re.compile(
    r"prompt is too long|input token count.{0,40} exceeds|maximum context length"
    r"|exceeds? (the )?(available )?context (window|size|limit|length)",
    re.IGNORECASE,
)
_NO_CREDIT_WORDS = re.compile(
    r"credit balance is too low|reached your specified .{0,20}usage limit"
)


@dataclass
class Failure(Exception):
    """One failed request. Its message is the server's and may still hold a key."""

    outcome: Outcome
    message: str
    status: int | None = None
    retry_after: float | None = None
    parameter: str = ""
    daily_limit: bool = False

    @property
    def transient(self) -> bool:
        return self.outcome in _TRANSIENT


def http_failure(status: int, headers: Mapping[str, str], text: str) -> Failure:
    """Read an error body of any of the three formats, or a proxy's HTML."""
    body = parse_json(text)
    body = at(body, 0) or body
    error = at(body, "error") or body
    details = list_at(error, "details")
    message = text_at(error) or text_at(error, "message") or text_at(error, "detail")
    message = message or (text if body is None else json.dumps(body, ensure_ascii=False))
    codes = {text_at(error, "code"), text_at(error, "type")}
    codes |= {text_at(detail, "reason") for detail in details}
    delay = _requested_delay(headers, details)
    daily = any(
        "PerDay" in text_at(violation, "quotaId")
        for detail in details
        for violation in list_at(detail, "violations")
    )
    outcome = "quota" if daily and delay is None else _outcome(status, codes, message)
    return Failure(outcome, message, status, delay, text_at(error, "param"), daily)


def unusable_reply(body: object) -> Failure:
    """HTTP 200 without a reply in it. Gateways report their upstream's errors this way."""
    if not at(body, "error"):
        return Failure("malformed", "the answer holds no reply in this provider's format", 200)
    status = count_at(body, "error", "code")
    return http_failure(status if 400 <= status < 600 else 200, {}, json.dumps(body))


def transport_failure(error: BaseException) -> Failure | None:
    """None if `error` is not the network's. By name, as the SDKs may use httpx or httpx2."""
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if kinds & {"TimeoutException", "APITimeoutError"}:
        return Failure("timeout", "no answer within the timeout")
    if kinds & {"RequestError", "APIConnectionError", "OSError"}:
        return Failure("connection", str(error.__cause__ or error) or type(error).__name__)
    if "UnicodeDecodeError" in kinds:
        return Failure("malformed", "the answer is not text")
    return None


def _outcome(status: int, codes: set[str], message: str) -> Outcome:
    if status == 402 or codes & _QUOTA_CODES:
        return "quota"
    if status == 429:  # Whatever the words: Google's passing limit also speaks of billing.
        return "rate_limited"
    if status in (401, 403) or "API_KEY_INVALID" in codes:
        return "key"
    if status == 413 or codes & _CONTEXT_CODES or _CONTEXT_WORDS.search(message):
        return "context"
    if status == 400 and _NO_CREDIT_WORDS.search(message):
        return "quota"
    if status in (200, 408, 409) or (status >= 500 and status != 501):
        return "server_error"
    return "rejected"


def _requested_delay(headers: Mapping[str, str], details: list[object]) -> float | None:
    """The longest wait that Retry-After or Google's RetryInfo asks for, in seconds."""
    header = headers.get("retry-after", "")
    delays = [
        _number(header),
        _seconds_until(header),
        _number(headers.get("retry-after-ms", "")) / 1000,
        *(_number(text_at(detail, "retryDelay").removesuffix("s")) for detail in details),
    ]
    return max((delay for delay in delays if 0 <= delay < math.inf), default=None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds_until(date: str) -> float:
    try:
        return max(0.0, (parsedate_to_datetime(date) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return math.nan
