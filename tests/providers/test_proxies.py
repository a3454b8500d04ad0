import pytest

from pdecore.providers.proxies import client_options
from tests.providers.servers import Server, error


def test_a_server_on_this_machine_is_reached_past_a_proxy(name, ask, monkeypatch):
    with Server([error(502)]) as proxy:
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        assert ask(name, "hello", model="made-behind-a-proxy", max_retries=0).text == "hello"
        assert proxy.requests == []


@pytest.mark.parametrize(
    ("base_url", "direct"),
    [
        ("http://LOCALHOST:8000/v1", ["all://localhost"]),
        ("http://[::1]:8000", ["all://[::1]"]),
        ("http://0.0.0.0:8000", ["all://0.0.0.0"]),
        ("https://localhost.example/v1", []),
        (None, []),
    ],
)
def test_other_servers_keep_the_proxy(base_url, direct):
    assert list(client_options(base_url).get("mounts", {})) == direct
