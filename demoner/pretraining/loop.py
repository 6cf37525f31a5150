"""The pre-training loop."""

import random
from collections.abc import Sequence
from typing import Any

import torch

from demoner.base.adapter import add_adapter
from demoner.base.folder import Base
from demoner.base.head import BaseHead
from demoner.base.states import encode
from demoner.errors import DemonerError
from demoner.model.network import Network
from demoner.model.windows import Window, demo_length
from demoner.pretraining.corpora import Corpus
from demoner.pretraining.episodes import Episode, draw_episode
from demoner.pretraining.loss import episode_loss
from demoner.pretraining.settings import PretrainSettings
from demoner.runtime.reporting import notice, progress
from demoner.runtime.workers import attention_for_any_shape
from demoner.training.job import Job

_HEAD_LEARNING_RATE = 2e-3
_WARMUP_STEPS = 20
_EPISODES_TO_STANDARDISE = 10
# A checkpoint holds each weight and AdamW's two moments, in four bytes each.
_CHECKPOINT_BYTES_A_WEIGHT = 12
_LOSS_SMOOTHING = 0.02


class Pretrainer:
    """Trains an adapter and a head, from nothing or from `base`, or from the job's checkpoint.

    Each episode is seeded by its step, so a checkpoint needs no generator's state.
    """

    def __init__(
        self,
        network: Network,
        base: Base | None,
        corpora: Sequence[Corpus],
        settings: PretrainSettings,
        job: Job,
    ) -> None:
        self._network = network
        self._corpora = corpora
        self._settings = settings
        self._job = job
        self._step = 0
        self.subwords = 0
        # A base that goes on with the same seed must not see the same episodes again.
        self._seed = f"{settings.seed} run {len(base.description.runs) if base else 0}"
        self._is_bf16 = job.workers.training_precision(settings.precision) == "bf16"

        torch.manual_seed(settings.seed)
        self.adapter = add_adapter(network.encoder.model)
        self.head = BaseHead(network.encoder.hidden_size).to(job.workers.device)
        network.to(job.workers.device)
        if base is None:
            self._standardise_head()
        else:
            self._load_weights(base.adapter, base.head.state_dict())

        self._weights = [*self.adapter.values(), *self.head.parameters()]
        groups: list[dict[str, Any]] = [
            {"params": list(self.adapter.values()), "peak": settings.learning_rate},
            {"params": list(self.head.parameters()), "peak": _HEAD_LEARNING_RATE},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
        if state := job.checkpoints.load(job.name):
            self._restore(state)

    def train(self) -> None:
        self._network.train()
        mean_loss = None
        with progress(self._job.name, self._settings.steps, "step", self._step) as bar:
            while self._step < self._settings.steps:
                loss = self._train_step()
                self._step += 1
                self._save_if_due()
                if mean_loss is None:
                    mean_loss = loss
                mean_loss += _LOSS_SMOOTHING * (loss - mean_loss)
                bar.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
                bar.update()

    def _train_step(self) -> float:
        workers = self._job.workers
        episodes = [self._episode(f"step {self._step} {rank}") for rank in range(workers.count)]
        self.subwords += sum(map(self._size, episodes))
        episode = episodes[workers.rank]
        loss = episode_loss(self.head, episode, *self._states(episode))
        (loss / workers.count).backward()

        workers.sum_gradients(self._weights)
        if not torch.nn.utils.clip_grad_norm_(self._weights, 1.0).isfinite():
            raise DemonerError(f"training diverged at step {self._step + 1}; lower learning_rate")
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * self._rate_factor()
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.item()

    def _rate_factor(self) -> float:
        """The rate rises quickly, stays at its peak, and falls to zero over the second half."""
        rising = (self._step + 1) / _WARMUP_STEPS
        falling = 2 * (1 - self._step / self._settings.steps)
        return min(rising, 1.0, falling)

    def _episode(self, name: str) -> Episode:
        return draw_episode(self._corpora, random.Random(f"{self._seed} {name}"))

    def _windows(self, episode: Episode) -> list[Window]:
        network = self._network
        demo = tuple(network.subwords.of_words(part) for part in episode.demonstration)
        return [window for item in episode.sentences for window in network.windows(item, demo)]

    def _size(self, episode: Episode) -> int:
        windows = self._windows(episode)
        return demo_length(windows[0].demo) + sum(len(window.ids) for window in windows)

    def _states(self, episode: Episode) -> tuple[torch.Tensor, torch.Tensor]:
        """The words' states (words, hidden), and the names' (types, hidden)."""
        autocast = torch.autocast(self._job.workers.device.type, torch.bfloat16, self._is_bf16)
        with autocast, attention_for_any_shape():
            return encode(self._network.encoder, self._windows(episode), len(episode.labels))

    @torch.no_grad()
    def _standardise_head(self) -> None:
        episodes = [self._episode(f"start {number}") for number in range(_EPISODES_TO_STANDARDISE)]
        words, names = zip(*map(self._states, episodes), strict=True)
        self.head.standardise(torch.cat(words), torch.cat(names))

    @torch.no_grad()
    def _load_weights(self, adapter: dict[str, torch.Tensor], head: dict[str, Any]) -> None:
        for name, weight in self.adapter.items():
            weight.copy_(adapter[name])
        self.head.load_state_dict(head)

    def _save_if_due(self) -> None:
        checkpoints = self._job.checkpoints
        state_bytes = _CHECKPOINT_BYTES_A_WEIGHT * sum(item.numel() for item in self._weights)
        if self._job.workers.rank == 0 and checkpoints.is_due(state_bytes):
            state = {
                "step": self._step,
                "subwords": self.subwords,
                "adapter": {name: weight.detach() for name, weight in self.adapter.items()},
                "head": self.head.state_dict(),
                "optimiser": self._optimiser.state_dict(),
            }
            checkpoints.save(self._job.name, state)

    def _restore(self, state: dict[str, Any]) -> None:
        self._step = state["step"]
        self.subwords = state["subwords"]
        self._load_weights(state["adapter"], state["head"])
        self._optimiser.load_state_dict(state["optimiser"])
        notice(f"resuming {self._job.name} at step {self._step} of {self._settings.steps}")
