"""Rehash a study or an unpacked deposit, and name each file that differs from its manifest."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pdecore.cli.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder"
    )


def execute(arguments: Namespace) -> None:
    from pdecore.provenance.verify import verify_study

    say(verify_study(arguments.folder.expanduser()))
