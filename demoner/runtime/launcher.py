"""What the user told `accelerate launch`, and the threads that follow from it.

It sets the same environment variables for its own defaults (one thread, no mixed precision) as for
a user who asked for them. Only its command line tells the two apart.
"""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

_COMMANDS = ("launch", "launch.py", "accelerate-launch", "accelerate.commands.launch")
_LONGEST_COMMAND = 4  # In words, as in "python -u -m accelerate.commands.launch".


@cache
def launch_options() -> dict[str, Any] | None:
    """Each option as the user gave it, or None where they did not. None outside a launch."""
    if "ACCELERATE_MIXED_PRECISION" not in os.environ:
        return None
    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            arguments = _launch_arguments(parent.cmdline())
            if arguments is not None:
                return _parse(arguments, parent.environ().get("OMP_NUM_THREADS"))
    return None


def _launch_arguments(command_line: list[str]) -> list[str] | None:
    """What follows `accelerate launch`, however that is spelled. None for any other command."""
    for end in range(1, _LONGEST_COMMAND + 1):
        command, arguments = command_line[:end], command_line[end:]
        if command and Path(command[-1]).name in _COMMANDS and "accelerate" in " ".join(command):
            return arguments
    return None


def _parse(arguments: list[str], threads: str | None) -> dict[str, Any]:
    from accelerate.commands.config.config_args import default_config_file, load_config_from_file
    from accelerate.commands.launch import launch_command_parser

    flags = launch_command_parser().parse_args(arguments)
    stored = {}
    reads_default_file = Path(default_config_file).is_file() and not flags.cpu
    if flags.config_file or reads_default_file:
        stored = vars(load_config_from_file(flags.config_file))
    options = {name: value or stored.get(name) for name, value in vars(flags).items()}
    file_has_several_gpus = stored.get("distributed_type") == "MULTI_GPU" and not flags.cpu
    options["multi_gpu"] = flags.multi_gpu or file_has_several_gpus
    options["threads"] = options["num_cpu_threads_per_process"] or threads
    return options


def launcher_chose(option: str) -> bool:
    """Whether this is a launch in which `option` has accelerate's default, not the user's value."""
    options = launch_options()
    return options is not None and options[option] is None


def own_cores() -> int:
    """This process' share of the physical cores that it may run on."""
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def default_threads() -> int:
    """For a library that, unlike torch, does not read OMP_NUM_THREADS itself."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    is_asked = asked.isdecimal() and int(asked) > 0 and not launcher_chose("threads")
    return int(asked) if is_asked else own_cores()
