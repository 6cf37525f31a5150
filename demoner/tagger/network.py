"""The encoder, a linear head and a CRF over the input's words."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from demoner.corpus.schemes import iobes_tags
from demoner.corpus.sentence import Sentence
from demoner.tagger.crf import TagCRF
from demoner.tagger.decoding import Array
from demoner.tagger.encoder import DemoCache, WordEncoder
from demoner.tagger.packing import batches
from demoner.tagger.subwords import Subwords
from demoner.tagger.windows import DemoIds, Window, demo_length, windows


class Network(torch.nn.Module):
    def __init__(self, encoder: WordEncoder, subwords: Subwords, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels, self.subwords = list(labels), subwords
        self.tags = iobes_tags(labels)
        self.encoder = encoder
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

    def windows(self, sentence: Sentence, demo: DemoIds) -> list[Window]:
        words = [self.subwords.of_word(word) for word in sentence.words]
        return windows(words, demo, self.encoder.layout, self.subwords.special)

    @torch.no_grad()
    def word_states(
        self, inputs: Sequence[Window]
    ) -> Iterator[tuple[list[int], torch.Tensor, list[int]]]:
        """Batch by batch: the windows' indices, their words' states, and each one's word count."""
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
            counts = [len(window.word_starts) for window in batch]
            yield order[run], self.encoder(batch, cache), counts

    @torch.no_grad()
    def emissions(
        self,
        sentences: Sequence[Sentence],
        demos: Sequence[DemoIds],
        advance: Callable[[int], object] = int,
    ) -> list[Array]:
        """Each sentence's (words, tags) scores. `advance` hears of the words done."""
        groups = [self.windows(*pair) for pair in zip(sentences, demos, strict=True)]
        found: dict[int, Array] = {}
        for indices, states, counts in self.word_states([w for group in groups for w in group]):
            scores = self.head(states).cpu().numpy()
            found.update(zip(indices, np.split(scores, np.cumsum(counts)[:-1]), strict=True))
            advance(len(scores))
        in_order = (found[index] for index in range(len(found)))
        return [np.concatenate([next(in_order) for _ in group]) for group in groups]
