"""The training loop."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import torch

from demoner.corpus.schemes import tags_from_spans
from demoner.corpus.sentence import Sentence
from demoner.errors import DemonerError
from demoner.reporting import notice, progress
from demoner.settings import Settings
from demoner.tagger.network import Network
from demoner.tagger.packing import batches
from demoner.tagger.windows import DemoIds
from demoner.training.checkpoints import Checkpoints
from demoner.training.schedule import Schedule
from demoner.training.swapping import MentionSwapper
from demoner.workers import Workers

# The demonstration of a training sentence, from the step and the sentence's index.
DemoAt = Callable[[int, int], DemoIds]


class Trainer:
    """Every random choice is seeded by the step, so a checkpoint needs no generator's state."""

    def __init__(
        self,
        network: Network,
        sentences: Sequence[Sentence],
        settings: Settings,
        workers: Workers,
        checkpoints: Checkpoints,
        stage: str,
    ) -> None:
        self.network, self.schedule = network, Schedule.of(len(sentences), settings)
        self._sentences, self._settings, self._workers = sentences, settings, workers
        self._checkpoints, self._stage = checkpoints, stage
        self._swap = MentionSwapper(sentences, settings.swap_mentions)
        self._tag_ids = {tag: index for index, tag in enumerate(network.tags)}
        self._step = 0
        self._best: dict[str, Any] | None = None

        model = network.encoder.model
        if settings.freeze_embeddings:
            getattr(model, "embeddings", model.get_input_embeddings()).requires_grad_(False)
        self._trained = {n: p for n, p in network.named_parameters() if p.requires_grad}
        self._rates = settings.learning_rate, settings.head_learning_rate
        self._optimizer = torch.optim.AdamW(
            [
                {"params": [item for item in model.parameters() if item.requires_grad]},
                {"params": [*network.head.parameters(), *network.crf.parameters()]},
            ],
            weight_decay=0.0,
            fused=True,
        )
        self._dtype = workers.autocast_dtype(settings.precision)
        self._scaler = torch.amp.GradScaler(
            workers.device.type, enabled=self._dtype == torch.float16
        )
        if state := checkpoints.load(stage):
            self._restore(state)

    def run(
        self,
        demo_at: DemoAt,
        *,
        until: int | None = None,
        dev_f1: Callable[[], float] | None = None,
    ) -> None:
        """Train up to step `until`. With `dev_f1`, end on the weights of the best epoch."""
        until = self.schedule.steps if until is None else until
        state_bytes = 12 * sum(item.numel() for item in self._trained.values())
        if self._step < until:
            with progress(self._stage, until, "step", self._step) as bar:
                while self._step < until and not self._is_out_of_patience():
                    bar.set_postfix(loss=f"{self._train_step(demo_at):.2f}", refresh=False)
                    bar.update()
                    self._step += 1
                    if dev_f1 and self._is_time_for_dev():
                        self._keep_if_best(dev_f1())
                    if self._workers.rank == 0 and self._checkpoints.is_due(state_bytes):
                        self._checkpoints.save(self._stage, self._state())
        if dev_f1 and self._best:
            self._load_weights(self._best["weights"])
            notice(f"kept epoch {self._best['epoch']}: dev F1 {100 * self._best['f1']:.2f}")

    def _train_step(self, demo_at: DemoAt) -> float:
        network, workers = self.network.train(), self._workers
        generator = random.Random(f"{self._settings.seed} step {self._step}")
        torch.manual_seed(generator.getrandbits(62) + workers.rank)
        indices = self.schedule.batch(self._step)
        batch = [(self._swap(self._sentences[index], generator), index) for index in indices]
        own = workers.share(batch)
        groups = [network.windows(item, demo_at(self._step, index)) for item, index in own]
        tags = [self._tags(item) for item, _ in own]

        total = 0.0
        # Activations are kept for the backward pass, so rows are shorter than in prediction.
        for run in batches(groups, network.encoder.layout, network.row_budget * 2 // 3):
            with torch.autocast(workers.device.type, self._dtype, self._dtype is not None):
                states = network.encoder([window for group in groups[run] for window in group])
            loss = network.crf.loss(network.head(states.float()), tags[run]) / len(batch)
            self._scaler.scale(loss).backward()
            total += loss.item()
        self._update()
        return total * len(batch) / max(1, len(own))

    def _update(self) -> None:
        parameters = list(self._trained.values())
        self._scaler.scale(torch.ones((), device=self._workers.device))  # Even with no sentences.
        self._workers.sum_gradients(parameters)
        self._scaler.unscale_(self._optimizer)
        norm = torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        if not (self._scaler.is_enabled() or norm.isfinite()):
            raise DemonerError(f"training diverged at step {self._step + 1}; lower learning_rate")
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * self.schedule.rate_factor(self._step)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()

    def _tags(self, sentence: Sentence) -> list[int]:
        return [self._tag_ids[tag] for tag in tags_from_spans(sentence.spans, len(sentence.words))]

    def _is_time_for_dev(self) -> bool:
        interval = self._settings.dev_every * self.schedule.steps_an_epoch
        return self._step % interval == 0 or self._step == self.schedule.steps

    def _is_out_of_patience(self) -> bool:
        # Before the first entity is found there is nothing to have stopped improving on.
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
            "weights": {name: item.detach() for name, item in self._trained.items()},
            "optimizer": self._optimizer.state_dict(),
            "scaler": self._scaler.state_dict(),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._step, self._best = state["step"], state["best"]
        self._load_weights(state["weights"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._scaler.load_state_dict(state["scaler"])
        notice(f"resuming {self._stage} at step {self._step} of {self.schedule.steps}")

    def _load_weights(self, weights: dict[str, torch.Tensor]) -> None:
        self.network.load_state_dict(weights, strict=False)
        self.network.forget_demo()
