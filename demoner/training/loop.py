"""The training loop."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import torch

from demoner.errors import DemonerError
from demoner.model.encoder import DemoCache
from demoner.model.network import Network
from demoner.model.packing import batches
from demoner.runtime.reporting import notice, progress
from demoner.runtime.workers import attention_for_any_shape
from demoner.training.examples import BatchAt, Example, summed_loss, word_states
from demoner.training.factoring import factor_head, merge_head
from demoner.training.optimiser import WeightMean, optimiser_for
from demoner.training.schedule import Schedule

if TYPE_CHECKING:
    from demoner.training.context import TrainingContext

_REDUCED = {"bf16": torch.bfloat16, "fp16": torch.float16}


class Trainer:
    """Every random choice is seeded by the step, so a checkpoint needs no generator's state."""

    def __init__(
        self, run: "TrainingContext", network: Network, schedule: Schedule, stage: str
    ) -> None:
        self.network, self.schedule, self._stage = network, schedule, stage
        settings, workers = self._settings, self._workers = run.settings, run.workers
        self._checkpoints, self._history = run.checkpoints, run.history
        self._step = 0
        self._best: dict[str, Any] | None = None
        self._mean = WeightMean()
        self._demo: DemoCache | None = None

        model = network.encoder.model
        self._embeddings = getattr(model, "embeddings", model.get_input_embeddings())
        if settings.freeze_embeddings:
            self._embeddings.requires_grad_(False)
        if settings.factor_head:
            factor_head(network)
        self._trained = network.trained_weights()
        self._optimizer = optimiser_for(network, settings)
        self._dtype = _REDUCED.get(workers.training_precision(settings.precision))
        self._scaler = torch.amp.GradScaler(
            workers.device.type, enabled=self._dtype == torch.float16
        )
        if state := run.checkpoints.load(stage):
            self._restore(state)

    def run(
        self,
        batch_at: BatchAt,
        *,
        until: int | None = None,
        dev_f1: Callable[[], float] | None = None,
    ) -> None:
        """Train up to step `until`. `dev_f1` is for the history, and for keeping the best epoch."""
        last = self.schedule.steps if until is None else until
        if self._step < last:
            with progress(self._stage, last, "step", self._step) as bar, self._noise():
                while self._step < last and not self._is_out_of_patience():
                    loss = self._train_step(batch_at)
                    rate = self._settings.learning_rate * self.schedule.rate_factor(self._step)
                    self._history.add_step(self._stage, loss, rate)
                    bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                    bar.update()
                    if self.schedule.is_averaged(self._step):
                        self._mean.add(self._trained)
                    self._step += 1
                    if dev_f1 and self._is_time_for_dev():
                        self._history.add(dev_f1=(f1 := dev_f1()))
                        if self._settings.keeps_best:
                            self._keep_if_best(f1)
                    self._save_if_due()
        if dev_f1 and self._best:
            self.network.load_weights(self._best["weights"])
            notice(f"kept epoch {self._best['epoch']}: dev F1 {100 * self._best['f1']:.2f}")
        elif until is None:
            self.network.load_weights(self._mean.weights)
        if until is None:
            merge_head(self.network)

    @contextmanager
    def _noise(self) -> Iterator[None]:
        share = 0.0 if self._settings.dropout == 0 else self._settings.embedding_noise

        def add(module: torch.nn.Module, _: Any, output: torch.Tensor) -> torch.Tensor:
            if not (share and module.training):
                return output
            return output + share * output.detach().std() * torch.randn_like(output)

        with self._embeddings.register_forward_hook(add):
            yield

    def _train_step(self, batch_at: BatchAt) -> float:
        network, workers = self.network, self._workers
        generator = random.Random(f"{self._settings.seed} step {self._step}")
        torch.manual_seed(generator.getrandbits(62) + workers.rank)
        batch = batch_at(self._step, generator)
        cache = self._cached_demo(batch)
        own = workers.share(batch)
        groups = [network.windows(item.sentence, item.demo, item.word_ids) for item in own]

        network.train()
        total = torch.zeros((), device=workers.device)
        # Activations are kept for the backward pass, so rows are shorter than in prediction.
        budget, cached = network.row_budget * 2 // 3, cache[0] if cache else ()
        for run in batches(groups, network.layout, budget, cached):
            windows = [window for group in groups[run] for window in group]
            precision = torch.autocast(workers.device.type, self._dtype, self._dtype is not None)
            with precision, attention_for_any_shape():
                states = word_states(network, windows, cache)
            if self._settings.dropout != 0:
                states = torch.nn.functional.dropout(states, self._settings.head_dropout)
            loss = summed_loss(network, states, own[run], self._settings.margin) / len(batch)
            self._scaler.scale(loss).backward()
            total += loss.detach()
        self._update()
        return total.item() * len(batch) / max(1, len(own))

    def _cached_demo(self, batch: Sequence[Example]) -> DemoCache | None:
        """A shared demonstration's states change slowly, so we reuse them for several steps."""
        demo = batch[0].demo
        if not self._settings.demo_refresh or any(item.demo != demo for item in batch):
            return None
        if self._is_refresh_step() or self._demo is None or self._demo[0] != demo:
            with torch.no_grad():
                self._demo = self.network.eval().encoder.cache(demo)
        return self._demo

    def _is_refresh_step(self) -> bool:
        return self._step % max(1, self._settings.demo_refresh) == 0

    def _update(self) -> None:
        parameters = list(self._trained.values())
        self._scaler.scale(torch.ones((), device=self._workers.device))  # Starts an unused scaler.
        self._workers.sum_gradients(parameters)
        self._scaler.unscale_(self._optimizer)
        norm = torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        if not (self._scaler.is_enabled() or norm.isfinite()):
            raise DemonerError(f"training diverged at step {self._step + 1}; lower learning_rate")
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * self.schedule.rate_factor(self._step)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()

    def _save_if_due(self) -> None:
        # A refresh step encodes the demonstration anew, so a checkpoint there need not hold it.
        if self._workers.rank == 0 and self._is_refresh_step():
            state_bytes = 16 * sum(item.numel() for item in self._trained.values())
            if self._checkpoints.is_due(state_bytes):
                self._checkpoints.save(self._stage, self._state())

    def _is_time_for_dev(self) -> bool:
        interval = self._settings.dev_every * self.schedule.steps_an_epoch
        return self._step % interval == 0 or self._step == self.schedule.steps

    def _is_out_of_patience(self) -> bool:
        # F1 can stay at zero for many early epochs, and those do not count against the patience.
        if not (self._best and self._best["f1"] and self._is_time_for_dev()):
            return False
        epoch = self._step // self.schedule.steps_an_epoch
        return bool(epoch - self._best["epoch"] >= self._settings.patience)

    def _keep_if_best(self, f1: float) -> None:
        if not self._best or f1 > self._best["f1"] or not self._best["f1"]:
            weights = {n: p.detach().to("cpu", copy=True) for n, p in self._trained.items()}
            epoch = self._step // self.schedule.steps_an_epoch
            self._best = {"f1": f1, "epoch": epoch, "weights": weights}

    def _state(self) -> dict[str, Any]:
        return {
            "step": self._step,
            "best": self._best,
            "history": self._history.steps,
            "weights": {name: item.detach() for name, item in self._trained.items()},
            "mean": [self._mean.count, self._mean.weights],
            "optimizer": self._optimizer.state_dict(),
            "scaler": self._scaler.state_dict(),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._step, self._best = state["step"], state["best"]
        self._history.steps = state.get("history", self._history.steps)
        self.network.load_weights(state["weights"])
        self._mean = WeightMean(*state["mean"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._scaler.load_state_dict(state["scaler"])
        notice(f"resuming {self._stage} at step {self._step} of {self.schedule.steps}")
