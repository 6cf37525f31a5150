"""The `demoner` command. Each command is one module here, and imports torch only when run."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import demoner
from demoner.cli.flags.parsing import Parser
from demoner.errors import DemonerError, first_line
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import logger

# Each module has `add_arguments(parser)` and `run(options)`, and its docstring is its summary.
_COMMANDS = (
    "label",
    "train",
    "evaluate",
    "predict",
    "serve",
    "distill",
    "export",
    "pretrain",
    "demos",
    "convert",
    "check",
    "sample",
    "lsp",
    "icl",
    "experiment",
    "report",
)


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="demoner", description="Few-shot named-entity tagging.")
    parser.add_argument("--version", action="version", version=f"demoner {demoner.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"demoner.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 2 for a user's mistake, and 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _notices_on_standard_error():
            options = _parser().parse_args(arguments)
            status = options.run(options) or 0
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again as it exits, which would print an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print("demoner: interrupted", file=sys.stderr)
        return 130
    except (DemonerError, OSError) as error:
        _print_error(str(error))
        return 2
    except Exception as error:
        if os.environ.get("DEMONER_TRACEBACK"):
            raise
        _print_error(_describe_failure(error))
        return 1
    return status


@contextmanager
def _notices_on_standard_error() -> Iterator[None]:
    handler = logging.StreamHandler()
    was_propagating = logger.propagate
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = was_propagating


def _print_error(message: str) -> None:
    print(f"demoner: error: {printable(message)}", file=sys.stderr)


def _describe_failure(error: Exception) -> str:
    # torch's errors are told by their names, since importing torch takes seconds.
    kind = type(error).__name__
    if kind == "OutOfMemoryError":
        return f"the GPU is out of memory; free some, or give --device cpu ({first_line(error)})"
    if kind == "AcceleratorError":
        return f"the GPU failed; --device cpu does without it ({first_line(error)})"
    if isinstance(error, MemoryError):
        return "this machine is out of memory"
    return f"unexpected {kind}: {first_line(error)} (DEMONER_TRACEBACK=1 shows where)"
