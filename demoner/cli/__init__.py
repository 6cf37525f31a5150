"""The `demoner` command. Each module here is one command, and imports torch only when run."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import demoner
from demoner.errors import DemonerError
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import logger

_COMMANDS = """
    label train evaluate predict serve distill export
    demos convert check sample lsp icl experiment report
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DemonerError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    # No abbreviated flags: a new flag would break the scripts that use them.
    parser = _Parser(
        prog="demoner", description="Few-shot named-entity tagging.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"demoner {demoner.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS.split():
        summary = (module := import_module(f"demoner.cli.{name}")).__doc__
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    handler = logging.StreamHandler()
    logger.addHandler(handler)
    propagated, logger.propagate = logger.propagate, False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = _parser().parse_args(arguments)
        status = options.run(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Exit quietly.
        return 141
    except (DemonerError, OSError) as error:
        print(f"demoner: error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("demoner: interrupted", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
        logger.propagate = propagated
    return status
