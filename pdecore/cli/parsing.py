"""argparse, with one line for each mistake."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from types import ModuleType
from typing import NoReturn

from pdecore.errors import PdecoreError, unknown_name


class UsageError(PdecoreError):
    """A mistake in the command line itself."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message.removeprefix("argument "))

    @property
    def flags(self) -> list[str]:
        return [flag for flag in self._option_string_actions if flag.startswith("--")]


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"pdecore {version('pdecore')}")
        parser.exit()


def parse(commands: Mapping[str, ModuleType], words: Sequence[str]) -> Namespace:
    # No abbreviations: a flag added later would change what an old script means.
    top = _Parser(
        prog="pdecore",
        description="Benchmark language models on identifying a hidden differential equation.",
        epilog="`pdecore COMMAND --help` lists a command's flags.",
        allow_abbrev=False,
    )
    top.add_argument(
        "--version", action=_Version, nargs=0, default=SUPPRESS, help="show the version and exit"
    )
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    parsers = {}
    for name, module in commands.items():
        text = module.__doc__ or ""
        parsers[name] = choices.add_parser(
            name, help=text.partition("\n")[0], description=text, allow_abbrev=False
        )
        module.add_arguments(parsers[name])
    if not words or (words[0].startswith("-") and words[0] not in ("-h", *top.flags)):
        meant = _suggestion(words[0], top.flags) if words else None
        raise UsageError(meant or f"begin with a command: {', '.join(commands)}")
    if not words[0].startswith("-") and words[0] not in commands:
        raise UsageError(unknown_name("command", words[0], commands))
    arguments, left_over = top.parse_known_args(words)
    if left_over:
        raise UsageError(_describe_left_over(left_over, parsers[arguments.command]))
    return arguments


def _describe_left_over(words: Sequence[str], parser: _Parser) -> str:
    # A flag's value is never repeated, since it may be a key.
    flag = next((word.partition("=")[0] for word in words if word.startswith("-")), None)
    what = f"unknown flag {flag!r}" if flag else f"unexpected argument {words[0]!r}"
    meant = _suggestion(flag, parser.flags) if flag else None
    return meant or f"{what}; see {parser.prog} --help"


def _suggestion(written: str, flags: Iterable[str]) -> str | None:
    flag = written.partition("=")[0]
    name, names = flag.lstrip("-").lower(), [known.lstrip("-") for known in flags]
    close = [known for known in names if name and known.startswith(name)]
    close = close or get_close_matches(name, names, n=1)
    return f"unknown flag {flag!r}; did you mean '--{close[0]}'?" if close else None
