"""The processor, and how many threads a process should run on it."""

import os
import platform
from pathlib import Path

import psutil

from demoner.launcher import launcher_chose


def is_amd() -> bool:
    info = Path("/proc/cpuinfo")
    return "AuthenticAMD" in (info.read_text() if info.exists() else platform.processor())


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
