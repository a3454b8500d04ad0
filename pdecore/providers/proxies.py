"""Keep requests for this machine away from a proxy, to which "localhost" is another machine."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit


def client_options(base_url: str | None) -> dict[str, Any]:
    """Arguments for an SDK's HTTP client. A mount of None overrides the proxy variables."""
    host = urlsplit(base_url or "").hostname or ""
    if not _is_this_machine(host):
        return {}
    return {"mounts": {f"all://[{host}]" if ":" in host else f"all://{host}": None}}


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost"
