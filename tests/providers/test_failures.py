import socket
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from pdecore.providers import (
    AuthenticationError,
    CancelledError,
    ContextTooLongError,
    Message,
    OutageError,
    QuotaExhaustedError,
    RequestRejectedError,
    make_provider,
    provider,
)
from pdecore.providers.failures import Failure
from tests.providers.servers import (
    CUT_SHORT,
    DROP,
    HANG,
    Response,
    error,
    google_reply,
    openai_reply,
)

BILLING = "You exceeded your current quota, please check your plan and billing details."
DAILY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}


def exhausted(*details):
    return error(429, BILLING, code=429, status="RESOURCE_EXHAUSTED", details=details)


def retry_info(delay):
    return {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}


class NoWaiting(threading.Event):
    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)


def test_passing_faults_end_in_one_reply(name, ask, server, attempts):
    html = Response(b"<html>Bad\ngateway</html>", 502, {"Content-Type": "text/html"})
    faults = [error(500), error(529), error(429), html, DROP, CUT_SHORT]
    assert ask(name, *faults, "hello").text == "hello"
    assert [(attempt.outcome, attempt.status) for attempt in attempts] == [
        ("server_error", 500),
        ("server_error", 529),
        ("rate_limited", 429),
        ("server_error", 502),
        ("connection", None),
        ("connection", None),
        ("ok", 200),
    ]
    assert len(server.requests) == 7
    assert attempts[3].message == "<html>Bad gateway</html>"


def test_a_200_without_a_reply_is_retried(name, ask, attempts):
    bodies = [b"", b"<html>", b"\xff\xfe\xfd", b"[" * 100_000, {}, {"choices": []}]
    upstream = Response({"error": {"code": 502, "message": "upstream failed"}})
    assert ask(name, *map(Response, bodies), upstream, "hello").text == "hello"
    assert [attempt.outcome for attempt in attempts] == [*["malformed"] * 6, "server_error", "ok"]


def test_a_reply_broken_off_by_the_server_is_not_the_models(ask):
    assert ask("openai", openai_reply("QUERY: x", "error"), "hello").text == "hello"


def test_time_outs_are_retried_and_name_the_setting(name, ask, attempts):
    with pytest.raises(OutageError, match="raise timeout"):
        ask(name, HANG, timeout=0.05, max_retries=1, model="hangs")
    assert [attempt.outcome for attempt in attempts] == ["timeout", "timeout"]


def test_retries_are_bounded(name, ask, server, attempts):
    with pytest.raises(OutageError, match=r"no reply in 9 tries.*HTTP 503: overloaded"):
        ask(name, error(503, "overloaded"), cancelled=NoWaiting())
    assert len(server.requests) == 9
    assert [attempt.wait > 0 for attempt in attempts] == [True] * 8 + [False]


def test_backoff_doubles_to_a_limit_with_jitter(monkeypatch):
    monkeypatch.setattr(provider, "FIRST_WAIT", 1.0)
    for tries, longest in [(1, 1), (2, 2), (5, 16), (100, 60)]:
        waits = {provider.wait_after(Failure("timeout", ""), tries) for _ in range(20)}
        assert len(waits) > 1
        assert longest / 2 <= min(waits) <= max(waits) <= longest


def test_the_servers_delay_is_kept(name, ask, attempts):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=400), usegmt=True)
    asked = [
        (error(429, retry_after=7), 7, 7),
        (replace(error(429), headers={"retry-after-ms": "1500"}), 1.5, 1.5),
        (exhausted(retry_info("33.5s")), 33.5, 33.5),
        (error(503, retry_after=date), 300, 400),
        (error(503, retry_after="soon"), 0, 1),
        (error(503, retry_after="inf"), 0, 1),
    ]
    clock = NoWaiting()
    ask(name, *(response for response, _, _ in asked), "hello", cancelled=clock)
    assert clock.waits == [attempt.wait for attempt in attempts[:-1]]
    for wait, (_, least, most) in zip(clock.waits, asked, strict=True):
        assert least <= wait <= 1.25 * most


def test_a_daily_limit_that_outlasts_its_delays_is_exhausted_quota(ask, attempts):
    with pytest.raises(QuotaExhaustedError):
        ask("google", exhausted(DAILY, retry_info("0s")))
    assert len(attempts) == 9


@pytest.mark.parametrize(
    ("name", "response", "kind"),
    [
        ("openai", error(429, BILLING, code="insufficient_quota"), QuotaExhaustedError),
        ("openai", Response({"error": {"code": 402}}), QuotaExhaustedError),
        ("anthropic", error(400, "Your credit balance is too low"), QuotaExhaustedError),
        ("anthropic", error(402, type="billing_error"), QuotaExhaustedError),
        ("google", exhausted(DAILY), QuotaExhaustedError),
        ("openai", error(429, retry_after=86_400), OutageError),
        ("anthropic", error(403, type="permission_error"), AuthenticationError),
        ("google", error(400, details=[{"reason": "API_KEY_INVALID"}]), AuthenticationError),
        ("google", google_reply([], "PUP_LIMITED_DISABLED"), AuthenticationError),
        ("openai", error(400, code="context_length_exceeded"), ContextTooLongError),
        ("openai", error(400, type="exceed_context_size_error"), ContextTooLongError),
        ("openai", Response({"message": "maximum context length is 8"}, 400), ContextTooLongError),
        ("anthropic", error(400, "prompt is too long: 9 > 8 maximum"), ContextTooLongError),
        ("google", error(400, "The input token count (9) exceeds the max"), ContextTooLongError),
    ],
)
def test_lasting_faults_fail_at_once(name, response, kind, ask, server, attempts):
    with pytest.raises(kind):
        ask(name, response, "never asked for")
    assert len(server.requests) == len(attempts) == 1


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (error(400, "Unsupported value", param="temperature"), "remove temperature "),
        (error(400, "Use 'max_completion_tokens' instead"), "remove max_tokens "),
        (error(400, "Thinking level is not supported"), "remove reasoning_effort "),
        (Response({"detail": [{"loc": ["body", "temperature"]}]}, 422), "remove temperature "),
        (error(400, "no"), "check model, temperature "),
        (error(404), "check model and base_url"),
    ],
)
def test_a_rejected_request_names_the_setting(name, response, words, ask, server):
    with pytest.raises(RequestRejectedError, match=words):
        ask(name, response, "never asked for", temperature=0.5)
    assert len(server.requests) == 1


def test_cancelling_ends_a_wait(server):
    server.play([error(429, retry_after=590)])
    cancelled = threading.Event()
    with pytest.raises(CancelledError):
        make_provider(server.settings()).complete(
            "",
            [Message("user", "begin")],
            on_attempt=lambda attempt: threading.Timer(0.01, cancelled.set).start(),
            cancelled=cancelled,
        )
    assert len(server.requests) == 1


def test_cancelling_keeps_a_reply_under_way_and_starts_no_other(server):
    cancelled = threading.Event()
    server.play(lambda request: cancelled.set() or "paid for")
    model, messages = make_provider(server.settings()), [Message("user", "begin")]
    assert model.complete("", messages, cancelled=cancelled).text == "paid for"
    with pytest.raises(CancelledError):
        model.complete("", messages, cancelled=cancelled)
    assert len(server.requests) == 1


def test_a_server_that_is_not_running_is_an_outage(name, ask):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(OutageError, match="check base_url and that the server runs"):
            ask(name, base_url=url, max_retries=1)
