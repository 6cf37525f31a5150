"""The encoder, a head and a CRF over the input's words."""

from collections.abc import Iterator, Mapping, Sequence

import torch

from demoner.model.crf import TagCRF
from demoner.model.decoding import Array, Transitions
from demoner.model.emitter import Emitter
from demoner.model.encoder import DemoCache, WordEncoder
from demoner.model.heads import HEADS
from demoner.model.packing import batches
from demoner.model.subwords import Subwords
from demoner.model.windows import DemoIds, Window, demo_length
from demoner.text.schemes import iobes_tags, tags_from_spans
from demoner.text.sentence import Sentence


class Network(torch.nn.Module, Emitter):
    def __init__(
        self, encoder: WordEncoder, subwords: Subwords, labels: Sequence[str], head: str = "linear"
    ) -> None:
        super().__init__()
        self.labels = list(labels)
        self.tags = iobes_tags(labels)
        self.subwords = subwords
        self.layout = encoder.layout
        self.encoder = encoder
        self.head_name = head
        self.head = HEADS[head](encoder.hidden_size, len(self.tags))
        self.crf = TagCRF(self.tags)
        self._cache: DemoCache | None = None

    @property
    def row_budget(self) -> int:
        """Subwords in one forward pass: enough to keep the device busy, in bounded memory."""
        return 768 if self.encoder.device.type == "cpu" else 8192

    def train(self, mode: bool = True) -> "Network":
        if mode:
            self.forget_demo()
        return super().train(mode)

    def forget_demo(self) -> None:
        """Drop the demonstration's cached keys and values. Call this when the weights change."""
        self._cache = None

    def trained_weights(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def load_weights(self, weights: Mapping[str, torch.Tensor]) -> None:
        """Weights that are not given stay as they are."""
        self.load_state_dict(weights, strict=False)
        self.forget_demo()

    def tag_ids(self, sentence: Sentence) -> list[int]:
        tags = tags_from_spans(sentence.spans, len(sentence.words))
        return [self.tags.index(tag) for tag in tags]

    def transitions(self) -> Transitions:
        return self.crf.as_arrays()

    @torch.no_grad()
    def output_states(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Batch by batch: the windows' indices, and their states of shape (outputs, hidden)."""
        if self.training:
            self.eval()
        cache = self._shared_demo(inputs)
        cached_demo = cache[0] if cache else ()

        def by_demo_and_length(index: int) -> tuple[int, DemoIds, int]:
            window = inputs[index]
            return demo_length(window.demo), window.demo, len(window.ids)

        order = sorted(range(len(inputs)), key=by_demo_and_length)
        groups = [[inputs[index]] for index in order]
        for run in batches(groups, self.layout, self.row_budget, cached_demo):
            indices = order[run]
            yield indices, self.encoder([inputs[index] for index in indices], cache)

    @torch.no_grad()
    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        for indices, states in self.output_states(inputs):
            yield indices, self.head(states).cpu().numpy()

    def _shared_demo(self, inputs: Sequence[Window]) -> DemoCache | None:
        """The keys and values of the demonstration, if all the windows have the same one."""
        demos = {window.demo for window in inputs}
        if len(demos) != 1:
            return None
        (demo,) = demos
        if self._cache is None or self._cache[0] != demo:
            self._cache = self.encoder.cache(demo)
        return self._cache
