"""The device, and the processes that accelerate has started."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import gather_object, parse_flag_from_env
from torch.nn.attention import SDPBackend, sdpa_kernel

from demoner.cores import launcher_left_one_thread, own_cores
from demoner.errors import DemonerError
from demoner.reporting import plural

Item = TypeVar("Item")
Result = TypeVar("Result")

_BUCKET_ELEMENTS = 8_000_000
# One process may finish its share of a grid or a search long before another.
_PATIENCE = timedelta(days=30)


class Workers:
    """The processes that share a job. Each must make the same calls in the same order."""

    def __init__(self, *, together: bool = True) -> None:
        state = PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU"), timeout=_PATIENCE)
        self.rank: int = state.process_index if together else 0
        self.count: int = state.num_processes if together else 1
        # Distributed CPU processes get "cpu:0", which safetensors rejects.
        on_cpu = state.device.type == "cpu"
        self.device: torch.device = torch.device("cpu") if on_cpu else state.device

    @cached_property
    def _accelerator(self) -> Accelerator:
        # Made only to train: the first one fixes the precision of all others in the program.
        return Accelerator()

    def describe(self) -> str:
        is_cpu = self.device.type == "cpu"
        device = plural(torch.get_num_threads(), "CPU thread") if is_cpu else self.device.type
        return device if self.count == 1 else f"{self.count} processes, each on {device}"

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.count]

    def map(
        self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """Give each process a share of `items`, and every process all the results in order."""
        if self.count == 1:
            return work(items)
        shares = gather_object([work(self.share(items))])
        return [shares[index % self.count][index // self.count] for index in range(len(items))]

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
        bucket: list[torch.Tensor] = []
        for parameter in parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            bucket.append(parameter.grad.view(-1))
            sizes = [gradient.numel() for gradient in bucket]
            if sum(sizes) >= _BUCKET_ELEMENTS or parameter is parameters[-1]:
                summed = self._accelerator.reduce(torch.cat(bucket), "sum")
                for gradient, total in zip(bucket, summed.split(sizes), strict=True):
                    gradient.copy_(total)
                bucket = []

    def autocast_dtype(self, precision: str) -> torch.dtype | None:
        """The encoder's reduced precision in training, or None for fp32."""
        if precision == "auto":
            precision = self._accelerator.mixed_precision
        if precision == "no" and self.device.type == "cuda":
            precision = "bf16" if torch.cuda.is_bf16_supported(False) else "fp16"
        return {"bf16": torch.bfloat16, "fp16": torch.float16}.get(precision)


def attention_for_any_shape() -> AbstractContextManager[Any]:
    """Leaves out cuDNN's attention, which plans anew for each shape: ours seldom repeat."""
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(backends)


def use_threads(threads: int | None) -> None:
    """Set the thread count. `accelerate launch` alone would leave each process one thread."""
    if threads is None and launcher_left_one_thread():
        threads = own_cores()
    if threads is not None:
        torch.set_num_threads(threads)
