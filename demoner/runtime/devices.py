"""Finding the device that the user named."""

import torch

from demoner.errors import DemonerError
from demoner.runtime.reporting import plural


def named_device(name: str) -> torch.device:
    """`name` is cpu, cuda, cuda:N or mps. One that this machine lacks is refused."""
    kind, _, number = name.partition(":")
    count = torch.get_device_module(kind).device_count()
    if int(number or 0) >= count:
        found = plural(count, f"{kind} device") if count else f"no {kind} device"
        raise DemonerError(
            f"cannot use the device {name}: torch {torch.__version__} finds {found}; "
            "choose another with --device, or leave it out"
        )
    return torch.device(kind, int(number)) if number else torch.device(kind)


def describe_device(device: torch.device) -> str:
    if device.type == "cpu":
        return plural(torch.get_num_threads(), "CPU thread")
    if device.type == "cuda":
        return f"{device} ({torch.cuda.get_device_name(device)})"
    return str(device)


def has_bf16(gpu: torch.device) -> bool:
    with torch.cuda.device(gpu):
        return torch.cuda.is_bf16_supported(including_emulation=False)
