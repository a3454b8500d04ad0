"""How one model is reached and asked. The Snakefile loads this, so it imports no SDK."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from pdecore.errors import PdecoreError, unknown_name
from pdecore.schema import AnyCase, Section, lower

PROVIDERS = ("openai", "anthropic", "google", "mock", "python")
KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GOOGLE_API_KEY",
}
_MODEL_NAMES = {
    "openai": r"(ft:)?(gpt-|chatgpt-|o\d)",
    "anthropic": r"claude",
    "google": r"(models/)?(gemini|gemma-)",
    "mock": r"mock$",
}
_FOR_SERVERS = ("base_url", "api_key_env", "temperature", "reasoning_effort", "max_tokens")
_SECRET_ENTRY = r"\w*(api_?key|secret|password|authorization)|key|(\w+_)?token"
_WHERE_KEYS_GO = "put the key in an environment variable and give that variable's name"


def _provider_name(written: object) -> object:
    if (name := lower(written)) not in PROVIDERS:
        raise PdecoreError(unknown_name("provider", written, PROVIDERS))
    return name


def _server_url(written: object) -> str:
    """Never quotes what was written, which may hold a key."""
    url = str(written).strip()
    if any(mark in url for mark in "@?#"):
        raise PdecoreError(
            f"must hold no credentials and no query; {_WHERE_KEYS_GO} as api_key_env"
        )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise PdecoreError("should be an address such as http://127.0.0.1:8000/v1")
    return url.rstrip("/")


def _variable_name(written: object) -> str:
    name = str(written).strip().strip("${}")
    # Many keys are valid variable names; their long random stretch gives them away.
    random = any(
        len(part) >= 16 and not (part.isalpha() and (part.isupper() or part.islower()))
        for part in name.split("_")
    )
    if random or name.startswith("AIza") or not (name.isascii() and name.isidentifier()):
        raise PdecoreError(f"looks like a key, not a variable's name; {_WHERE_KEYS_GO}")
    return name


def function_name(written: object) -> str:
    place, _, name = (part.strip() for part in str(written).rpartition(":"))
    is_module = all(part.isidentifier() for part in place.split("."))
    if not (name.isidentifier() and (is_module or place.lower().endswith(".py"))):
        raise PdecoreError("should be like agents/mine.py:reply or my_package.agent:reply")
    return f"{place}:{name}"


def _provider_for(model: str) -> str:
    for provider, start in _MODEL_NAMES.items():
        if re.match(start, model.strip(), re.IGNORECASE):
            return provider
    raise PdecoreError(
        f"cannot tell who serves the model {model!r}; set provider "
        f"({', '.join(PROVIDERS)}), or base_url for an OpenAI-compatible server"
    )


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Prices(Section):
    """Per million tokens. Cache reads and writes cost as much as input unless they are given."""

    input: Amount
    output: Amount
    cached_input: Amount | None = None
    cache_write: Amount | None = None


class ModelSettings(Section):
    model_config = ConfigDict(hide_input_in_errors=True, str_strip_whitespace=True)

    provider: Annotated[
        Literal["openai", "anthropic", "google", "mock", "python"], BeforeValidator(_provider_name)
    ] = "openai"
    model: Annotated[str, Field(min_length=1)]
    function: Annotated[str, BeforeValidator(function_name)] | None = None
    base_url: Annotated[str, BeforeValidator(_server_url)] | None = None
    api_key_env: Annotated[str, BeforeValidator(_variable_name)] | None = None
    temperature: Amount | None = None
    reasoning_effort: Annotated[str, Field(min_length=1), AnyCase] | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 600.0
    max_retries: Annotated[int, Field(ge=0, le=100)] = 8
    prices: Prices | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_keys_and_infer_provider(cls, written: object) -> object:
        if not isinstance(written, Mapping):
            return written
        given = {
            str(key).strip().lower().replace("-", "_"): value
            for key, value in written.items()
            if value is not None
        }
        for name in given:
            if re.fullmatch(_SECRET_ENTRY, name) and not name.startswith("max"):
                raise PdecoreError(
                    f"{name!r} does not belong in a config; {_WHERE_KEYS_GO} as api_key_env"
                )
        if lower(given.get("provider")) == "mock":
            given.setdefault("model", "mock")
        if "function" in given or lower(given.get("provider")) == "python":
            given = cls._read_keys(given)  # type: ignore[operator]
            if lower(given.setdefault("provider", "python")) != "python":
                raise PdecoreError("a function is played by provider python alone")
            if "function" not in given:
                raise PdecoreError("provider python needs a function, such as mine.py:reply")
            if unused := [name for name in _FOR_SERVERS if name in given]:
                raise PdecoreError(f"a function sees only the conversation, so not {unused[0]}")
            given.setdefault("model", str(given["function"]))
        if "model" in given and not given.keys() & {"provider", "base_url"}:
            # A misspelt base_url is the more useful fault to report, so the keys are read first.
            given = cls._read_keys(given)  # type: ignore[operator]
            given["provider"] = _provider_for(str(given["model"]))
        return given

    @property
    def is_served(self) -> bool:
        """False for a script or a function, which runs in this process and costs nothing."""
        return self.provider not in ("mock", "python")

    @property
    def endpoint(self) -> str:
        """The same for all models that share a server, and so a concurrency limit."""
        return urlsplit(self.base_url).netloc.lower() if self.base_url else self.provider

    @property
    def key_variable(self) -> str | None:
        """Where the key is read from. A custom server gets no key that was not named for it."""
        return self.api_key_env or (None if self.base_url else KEY_VARIABLES.get(self.provider))

    def public(self) -> dict[str, Any]:
        """The settings as JSON for logs and the manifest. No field can hold a key."""
        return self.model_dump(mode="json", include=set(ModelSettings.model_fields))
