"""The device, and the processes that accelerate has started."""

import copy
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import gather_object, parse_flag_from_env, reduce
from torch.nn.attention import SDPBackend, sdpa_kernel

from demoner.errors import DemonerError
from demoner.runtime.devices import describe_device, has_bf16, named_device
from demoner.runtime.launcher import launch_options, launcher_chose, own_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_BUCKET_ELEMENTS = 8_000_000
# The processes wait this long for each other, since one may finish its share of a grid far earlier.
_PATIENCE = timedelta(days=30)

# A forked process has none of its parent's threads, so torch would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Workers:
    """The processes that share a job. Each must make the same calls in the same order."""

    def __init__(self, device: str = "auto") -> None:
        named = None if device == "auto" else named_device(device)
        state = _joined_processes(device)
        self.rank: int = state.process_index
        self.count: int = state.num_processes
        self.device: torch.device = named or state.device
        if self.device.type == "cpu":
            self.device = torch.device("cpu")  # safetensors rejects accelerate's "cpu:0".
        elif self.count > 1:
            if named is not None and named.index is not None:
                raise DemonerError(
                    f"several processes cannot share {device}; choose their GPUs with "
                    "accelerate launch --gpu_ids"
                )
            self.device = state.device  # accelerate gives each process its own GPU.

    def alone(self) -> "Workers":
        """This process by itself, on the same device."""
        own = copy.copy(self)
        own.rank, own.count = 0, 1
        return own

    def describe(self) -> str:
        device = describe_device(self.device)
        return device if self.count == 1 else f"{self.count} processes, the first on {device}"

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.count]

    def map(
        self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """Give each process a share of `items`, and every process all the results in order."""
        if self.count == 1:
            return work(items)
        shares = gather_object([work(self.share(items))])
        places = (divmod(index, self.count) for index in range(len(items)))
        return [shares[rank][place] for place, rank in places]

    def on_first(self, work: Callable[[], Result]) -> Result:
        """Run `work` on the first process; the others wait, and get its result or its error."""
        if self.count == 1:
            return work()
        outcome: Any = None
        if self.rank == 0:
            try:
                outcome = work()
            except DemonerError as error:
                outcome = error
        outcome = gather_object([outcome])[0]
        if isinstance(outcome, DemonerError):
            raise outcome
        return outcome

    def sum_gradients(self, parameters: Sequence[torch.nn.Parameter]) -> None:
        """Add up the gradients. A process that had no sentences contributes zeros."""
        if self.count == 1:
            return
        # Gradients are sent in buckets, since each message takes time however small it is.
        bucket: list[torch.Tensor] = []
        for parameter in parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            bucket.append(parameter.grad.view(-1))
            is_full = sum(gradient.numel() for gradient in bucket) >= _BUCKET_ELEMENTS
            if is_full or parameter is parameters[-1]:
                _sum_across_processes(bucket)
                bucket = []

    def training_precision(self, asked: str) -> str:
        """fp32, bf16 or fp16. Our own setting wins over accelerate's, and that over the device."""
        if asked != "auto":
            return asked
        mixed = Accelerator().mixed_precision
        if mixed == "fp8":
            raise DemonerError("fp8 is not supported; use --mixed_precision bf16, fp16 or no")
        if mixed != "no":
            return str(mixed)
        is_launched = "ACCELERATE_MIXED_PRECISION" in os.environ
        user_said_no = is_launched and not launcher_chose("mixed_precision")
        if user_said_no or self.device.type != "cuda":
            return "fp32"
        return "bf16" if has_bf16(self.device) else "fp16"


def own_device(name: str) -> torch.device:
    """This process' device for a further model. `name` may be the one that another model is on.

    Unlike `Workers`, it takes a numbered GPU under several processes, since each has its own.
    """
    return named_device(name) if ":" in name else Workers(name).device


def _sum_across_processes(gradients: Sequence[torch.Tensor]) -> None:
    """In place. Each gradient is flat."""
    summed = reduce(torch.cat(list(gradients)), "sum")
    totals = summed.split([gradient.numel() for gradient in gradients])
    for gradient, total in zip(gradients, totals, strict=True):
        gradient.copy_(total)


def _joined_processes(device: str) -> PartialState:
    options = launch_options()
    if options and options["multi_gpu"] and not torch.accelerator.is_available():
        raise DemonerError(
            "accelerate was told to use several GPUs (--multi_gpu, or its configuration file), "
            "but torch finds no GPU; launch without that"
        )
    # accelerate keeps its first state for the whole program. So a single process does not ask for
    # the CPU here, which would keep a later call in the same program from using a GPU.
    is_several = os.environ.get("WORLD_SIZE", "1") != "1"
    on_cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or (device == "cpu" and is_several)
    return PartialState(cpu=on_cpu, timeout=_PATIENCE)


def attention_for_any_shape() -> AbstractContextManager[Any]:
    """Leave out cuDNN's attention, which is slow on each new shape. Ours seldom repeat."""
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(backends)


def use_threads(threads: int | None) -> None:
    """Set the thread count. `accelerate launch` alone would leave each process one thread."""
    if threads is None and launcher_chose("threads"):
        threads = own_cores()
    if threads is not None:
        torch.set_num_threads(threads)
