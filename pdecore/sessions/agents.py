"""Find, identify and call a user's own Python function. See docs/agents.md."""

import hashlib
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import cast

from pdecore.errors import PdecoreError, unknown_name
from pdecore.providers import Message

Reply = Callable[[str, Sequence[Message]], str]


class AgentError(PdecoreError):
    """The function is missing or broken, which is never a score."""


def source_file(function: str) -> Path:
    """The file behind `path.py:name` or `module:name`. It is not run."""
    place = function.rpartition(":")[0]
    if _is_path(place):
        if not (path := Path(place).expanduser()).is_file():
            raise AgentError(f"{function}: there is no file {path.absolute()}")
        return path
    _allow_imports_from(Path.cwd())
    try:
        spec = find_spec(place)
    except Exception as error:  # Finding a module runs the packages above it.
        raise AgentError(f"{function}: {_describe(error)}") from None
    if spec is None or not Path(spec.origin or "").is_file():
        raise AgentError(f"{function}: there is no module {place!r} with a file of its own")
    return Path(str(spec.origin))


def source_hash(function: str) -> str:
    """Changes with the function's name and its file's text, but not with the kind of line end."""
    try:
        source = source_file(function).read_bytes().replace(b"\r\n", b"\n")
    except OSError as error:
        raise AgentError(f"{function}: cannot read its file: {error.strerror}") from None
    return hashlib.sha256(function.rpartition(":")[2].encode() + b"\0" + source).hexdigest()


def load_agent(function: str) -> Reply:
    """The function, wrapped so that it returns text or raises an `AgentError`."""
    agent = load_function(function)

    def reply(system: str, messages: Sequence[Message]) -> str:
        try:
            text = agent(system, list(messages))
        except (Exception, SystemExit) as error:
            raise blame(function, error) from None
        if not isinstance(text, str):
            raise AgentError(f"{function} returned {type(text).__name__}, but a reply is text")
        return text

    return reply


def load_function(function: str) -> Callable[..., object]:
    place, _, name = function.rpartition(":")
    path = source_file(function)
    try:
        module = _run_file(path) if _is_path(place) else import_module(place)
    except (Exception, SystemExit) as error:
        raise AgentError(f"{function} cannot be loaded: {_describe(error, path)}") from None
    if not callable(agent := getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if callable(value)]
        cause = unknown_name("function", name, known) if known else "its file has no function"
        raise AgentError(f"{function}: {cause}")
    return cast(Callable[..., object], agent)


def blame(function: str, error: BaseException) -> AgentError:
    """What the function raised, with its line."""
    return AgentError(f"{function} raised {_describe(error, source_file(function))}")


def _is_path(place: str) -> bool:
    return place.lower().endswith(".py")


class _FreshLoader(SourceFileLoader):
    """Python's cache goes by a file's size and second, so it can miss an edit that the hash saw."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _run_file(path: Path) -> ModuleType:
    place = str(path.resolve())
    name = f"pdecore_agent_{hashlib.sha256(os.fsencode(place)).hexdigest()[:12]}"
    loader = _FreshLoader(name, place)
    spec = spec_from_file_location(name, place, loader=loader)
    assert spec is not None
    _allow_imports_from(Path(place).parent)
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


def _allow_imports_from(folder: Path) -> None:
    # Last, so that a user's file cannot stand in for a library that pdecore loads later.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _describe(error: BaseException, path: Path | None = None) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if path and Path(frame.filename).resolve() == path.resolve()]
    cause = ": ".join(filter(None, (type(error).__name__, " ".join(str(error).split())[:300])))
    return f"{cause} (line {own[-1].lineno})" if own else cause
