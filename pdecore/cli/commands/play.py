"""Play one task yourself, at the terminal.

The log is saved after each turn. Ctrl-D or Ctrl-C stops, and the same command resumes.
"""

from argparse import ArgumentParser, Namespace

from pdecore.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--name", default="human", help="the player in the log (default: human)")
    task = parser.add_argument_group("task")
    flags.add_task_flags(task)
    flags.add_rule_flags(task)
    flags.add_output_flags(parser, one_run=True)


def execute(arguments: Namespace) -> None:
    from pdecore.cli.console_game import ConsoleGame
    from pdecore.cli.outputs import RunOutputs
    from pdecore.cli.planning import read_study

    study = read_study(arguments)
    outputs = RunOutputs(arguments)
    if saved := ConsoleGame(study, arguments.name, outputs.folder).play():
        outputs.report(saved)
