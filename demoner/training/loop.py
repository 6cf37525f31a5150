"""The training loop."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

import torch

from demoner.errors import DemonerError
from demoner.model.encoder import DemoCache
from demoner.model.network import Network
from demoner.model.packing import batches
from demoner.runtime.reporting import notice, progress
from demoner.runtime.workers import attention_for_any_shape
from demoner.settings import Settings
from demoner.training.examples import BatchAt, Example, summed_loss, word_states
from demoner.training.head.factoring import factor_head, merge_head
from demoner.training.job import Job
from demoner.training.optimiser import Optimiser, WeightMean, copy_to_cpu
from demoner.training.schedule import Schedule

_REDUCED_PRECISIONS = {"bf16": torch.bfloat16, "fp16": torch.float16}
# A checkpoint holds each weight, its mean and AdamW's two moments, in four bytes each.
_CHECKPOINT_BYTES_A_WEIGHT = 16


class _BestEpoch(TypedDict):
    epoch: int
    f1: float
    weights: dict[str, torch.Tensor]


class Trainer:
    """One training of a network. It goes on from the job's checkpoint, if there is one.

    Every random choice is seeded by the step, so a checkpoint needs no generator's state.
    """

    def __init__(self, network: Network, schedule: Schedule, settings: Settings, job: Job) -> None:
        self.network = network
        self.schedule = schedule
        self._settings = settings
        self._job = job
        self._step = 0
        self._best: _BestEpoch | None = None
        self._mean = WeightMean()
        self._demo_cache: DemoCache | None = None

        model = network.encoder.model
        self._embeddings = getattr(model, "embeddings", model.get_input_embeddings())
        if settings.freeze_embeddings:
            self._embeddings.requires_grad_(False)
        if settings.factor_head:
            factor_head(network)
        self._trained = network.trained_weights()
        precision = job.workers.training_precision(settings.precision)
        self._reduced_dtype = _REDUCED_PRECISIONS.get(precision)
        self._optimiser = Optimiser(network, settings, job.workers, scales_loss=precision == "fp16")
        if state := job.checkpoints.load(job.name):
            self._restore(state)

    def train_until(
        self, last_step: int, batch_at: BatchAt, dev_f1: Callable[[], float] | None = None
    ) -> None:
        """`dev_f1` scores the network, for the history and for keeping the best epoch."""
        if self._step >= last_step:
            return
        job = self._job
        with progress(job.name, last_step, "step", self._step) as bar, self._embedding_noise():
            while self._step < last_step and not self._is_out_of_patience():
                loss = self._train_step(batch_at)
                rate = self._settings.learning_rate * self.schedule.rate_factor(self._step)
                job.history.add_step(job.name, loss, rate)
                bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                bar.update()
                if self.schedule.is_averaged(self._step):
                    self._mean.add(self._trained)
                self._step += 1
                if dev_f1 and self._is_time_for_dev():
                    self._record_dev(dev_f1())
                self._save_if_due()

    def finish(self, batch_at: BatchAt, dev_f1: Callable[[], float] | None = None) -> None:
        """Train to the end, and leave the network with the weights that are to be kept."""
        self.train_until(self.schedule.steps, batch_at, dev_f1)
        if self._best:
            self.network.load_weights(self._best["weights"])
            notice(f"kept epoch {self._best['epoch']}: dev F1 {100 * self._best['f1']:.2f}")
        else:
            self.network.load_weights(self._mean.weights)
        merge_head(self.network)

    def _train_step(self, batch_at: BatchAt) -> float:
        """Update the weights once, and return the mean loss of a sentence."""
        while True:
            loss = self._compute_gradients(batch_at)
            if self._optimiser.update(self.schedule.rate_factor(self._step)):
                return loss
            # In fp16, gradients that overflow are computed again with the loss scaled lower.
            if not self._optimiser.may_try_again:
                raise DemonerError(
                    f"training diverged at step {self._step + 1}; lower learning_rate"
                )

    def _compute_gradients(self, batch_at: BatchAt) -> float:
        """For this process' share of the step's batch, whose mean loss it returns."""
        network, workers = self.network, self._job.workers
        generator = random.Random(f"{self._settings.seed} step {self._step}")
        torch.manual_seed(generator.getrandbits(62) + workers.rank)
        batch = batch_at(self._step, generator)
        cache = self._cached_demo(batch)
        examples = workers.share(batch)
        windows = [network.windows(item.sentence, item.demo, item.word_ids) for item in examples]

        network.train()
        # Activations are kept for the backward pass, so rows are shorter than in prediction.
        row_budget = network.row_budget * 2 // 3
        cached_demo = cache[0] if cache else ()
        total = torch.zeros((), device=workers.device)
        for row in batches(windows, network.layout, row_budget, cached_demo):
            row_windows = [window for of_example in windows[row] for window in of_example]
            with self._autocast(), attention_for_any_shape():
                states = word_states(network, row_windows, cache)
            if self._settings.dropout != 0:
                states = torch.nn.functional.dropout(states, self._settings.head_dropout)
            loss = summed_loss(network, states, examples[row], self._settings.margin) / len(batch)
            self._optimiser.backward(loss)
            total += loss.detach()
        return total.item() * len(batch) / max(1, len(examples))

    def _autocast(self) -> torch.autocast:
        dtype = self._reduced_dtype
        return torch.autocast(self._job.workers.device.type, dtype, enabled=dtype is not None)

    @contextmanager
    def _embedding_noise(self) -> Iterator[None]:
        share = 0.0 if self._settings.dropout == 0 else self._settings.embedding_noise

        def add_noise(module: torch.nn.Module, _: Any, output: torch.Tensor) -> torch.Tensor:
            if not (share and module.training):
                return output
            return output + share * output.detach().std() * torch.randn_like(output)

        with self._embeddings.register_forward_hook(add_noise):
            yield

    def _cached_demo(self, batch: Sequence[Example]) -> DemoCache | None:
        """A shared demonstration's states change slowly, so we reuse them for several steps."""
        demo = batch[0].demo
        is_shared = all(example.demo == demo for example in batch)
        if not (self._settings.demo_refresh and is_shared):
            return None
        is_cached = self._demo_cache is not None and self._demo_cache[0] == demo
        if self._is_refresh_step() or not is_cached:
            self.network.eval()
            with torch.no_grad():
                self._demo_cache = self.network.encoder.cache(demo)
        return self._demo_cache

    def _is_refresh_step(self) -> bool:
        return self._step % max(1, self._settings.demo_refresh) == 0

    @property
    def _epoch(self) -> int:
        return self._step // self.schedule.steps_an_epoch

    def _is_time_for_dev(self) -> bool:
        interval = self._settings.dev_every * self.schedule.steps_an_epoch
        return self._step % interval == 0 or self._step == self.schedule.steps

    def _record_dev(self, f1: float) -> None:
        self._job.history.add(dev_f1=f1)
        # While F1 is still zero, the latest epoch counts as the best.
        is_best = self._best is None or self._best["f1"] == 0 or f1 > self._best["f1"]
        if self._settings.keeps_best and is_best:
            self._best = _BestEpoch(epoch=self._epoch, f1=f1, weights=copy_to_cpu(self._trained))

    def _is_out_of_patience(self) -> bool:
        # F1 can stay at zero for many early epochs, and those do not count against the patience.
        if self._best is None or self._best["f1"] == 0 or not self._is_time_for_dev():
            return False
        return self._epoch - self._best["epoch"] >= self._settings.patience

    def _save_if_due(self) -> None:
        # A refresh step encodes the demonstration anew, so a checkpoint there need not hold it.
        if self._job.workers.rank != 0 or not self._is_refresh_step():
            return
        weight_count = sum(weights.numel() for weights in self._trained.values())
        if self._job.checkpoints.is_due(_CHECKPOINT_BYTES_A_WEIGHT * weight_count):
            self._job.checkpoints.save(self._job.name, self._state())

    def _state(self) -> dict[str, Any]:
        return {
            "step": self._step,
            "best": self._best,
            "history": self._job.history.steps,
            "weights": {name: weights.detach() for name, weights in self._trained.items()},
            "mean": [self._mean.count, self._mean.weights],
            "optimiser": self._optimiser.state(),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._step = state["step"]
        self._best = state["best"]
        self._job.history.steps = state["history"]
        self.network.load_weights(state["weights"])
        self._mean = WeightMean(*state["mean"])
        self._optimiser.restore(state["optimiser"])
        notice(f"resuming {self._job.name} at step {self._step} of {self.schedule.steps}")
