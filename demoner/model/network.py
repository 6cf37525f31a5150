"""The encoder, a linear head and a CRF over the input's words."""

from collections.abc import Iterator, Mapping, Sequence

import torch

from demoner.model.crf import TagCRF
from demoner.model.decoding import Array, Transitions
from demoner.model.emitter import Emitter
from demoner.model.encoder import DemoCache, WordEncoder
from demoner.model.packing import batches
from demoner.model.subwords import Subwords
from demoner.model.windows import DemoIds, Window, demo_length
from demoner.text.schemes import iobes_tags, tags_from_spans
from demoner.text.sentence import Sentence


class Network(torch.nn.Module, Emitter):
    def __init__(self, encoder: WordEncoder, subwords: Subwords, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels, self.subwords = list(labels), subwords
        self.tags = iobes_tags(labels)
        self.encoder, self.layout = encoder, encoder.layout
        self.head = torch.nn.Linear(encoder.model.config.hidden_size, len(self.tags))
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
        """Call this when the weights change."""
        self._cache = None

    def trained_weights(self) -> dict[str, torch.nn.Parameter]:
        return {name: item for name, item in self.named_parameters() if item.requires_grad}

    def load_weights(self, weights: Mapping[str, torch.Tensor]) -> None:
        """Weights that are not given stay as they are."""
        self.load_state_dict(weights, strict=False)
        self.forget_demo()

    def tag_ids(self, sentence: Sentence) -> list[int]:
        return list(map(self.tags.index, tags_from_spans(sentence.spans, len(sentence.words))))

    def transitions(self) -> Transitions:
        return self.crf.as_arrays()

    @torch.no_grad()
    def output_states(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Batch by batch: the windows' indices, and their states of shape (outputs, hidden)."""
        if self.training:
            self.eval()
        demos = {window.demo for window in inputs}
        cache = None
        if len(demos) == 1:
            if self._cache is None or self._cache[0] not in demos:
                self._cache = self.encoder.cache(inputs[0].demo)
            cache = self._cache

        def place(index: int) -> tuple[int, DemoIds, int]:
            window = inputs[index]
            return demo_length(window.demo), window.demo, len(window.ids)

        order = sorted(range(len(inputs)), key=place)
        groups = [[inputs[index]] for index in order]
        for run in batches(groups, self.encoder.layout, self.row_budget, cache[0] if cache else ()):
            batch = [inputs[index] for index in order[run]]
            yield order[run], self.encoder(batch, cache)

    @torch.no_grad()
    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        for indices, states in self.output_states(inputs):
            yield indices, self.head(states).cpu().numpy()
