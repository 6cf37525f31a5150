"""An exported network, run by ONNX Runtime on the CPU."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from demoner.model.decoding import Array, Transitions
from demoner.model.emitter import Emitter
from demoner.model.subwords import Ids, Subwords
from demoner.model.windows import Window, with_separators
from demoner.store.export.names import CRF_OUTPUTS, EMISSIONS, INPUT_IDS, IS_SUBWORD, IS_WORD_START
from demoner.text.schemes import iobes_tags

if TYPE_CHECKING:
    from demoner.store.manifest import Manifest

_SUBWORDS_AT_ONCE = 256  # With their padding.


class OnnxNetwork(Emitter):
    """Each thread runs whole batches, which is faster than sharing each operator among threads."""

    def __init__(self, graph: Path, manifest: "Manifest", subwords: Subwords, threads: int) -> None:
        self.labels = list(manifest.labels)
        self.tags = iobes_tags(manifest.labels)
        self.layout = manifest.layout
        self.head_name = manifest.head
        self.subwords = subwords
        self.threads = threads
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Errors are raised; logging them too would repeat them.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        any_window = Window((subwords.special.unknown,), outputs=(0,), demo=())
        crf = self._session.run(CRF_OUTPUTS, self._inputs([any_window]))
        self._transitions = Transitions(*(scores.astype(np.float64) for scores in crf))
        if len(self._transitions.start) != len(self.tags):
            raise ValueError("the graph's tags are not those of its labels")

    def transitions(self) -> Transitions:
        return self._transitions

    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        def score(batch: list[int]) -> tuple[list[int], Array]:
            graph_inputs = self._inputs([inputs[index] for index in batch])
            (emissions,) = self._session.run([EMISSIONS], graph_inputs)
            return batch, emissions

        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(score, self._batches(inputs))

    def _ids(self, window: Window) -> Ids:
        if self.layout.one_way:  # The graph holds the demonstration's keys and values.
            return window.ids
        return window.ids + with_separators(window.demo, self.subwords.special)

    def _batches(self, inputs: Sequence[Window]) -> Iterator[list[int]]:
        """Windows of like length, and few enough that every thread gets some."""
        lengths = [len(self._ids(window)) for window in inputs]
        longest_first = sorted(range(len(inputs)), key=lambda index: -lengths[index])
        budget = min(_SUBWORDS_AT_ONCE, sum(lengths) // self.threads)
        start = 0
        while start < len(inputs):
            size = max(1, budget // lengths[longest_first[start]])
            yield longest_first[start : start + size]
            start += size

    def _inputs(self, windows: Sequence[Window]) -> dict[str, np.ndarray]:
        """Each is (windows, length)."""
        rows = [self._ids(window) for window in windows]
        shape = len(rows), max(map(len, rows))
        ids = np.zeros(shape, np.int64)
        is_subword = np.zeros(shape, bool)
        is_word_start = np.zeros(shape, bool)
        for index, (row, window) in enumerate(zip(rows, windows, strict=True)):
            ids[index, : len(row)] = row
            is_subword[index, : len(row)] = True
            is_word_start[index, list(window.outputs)] = True
        return {INPUT_IDS: ids, IS_SUBWORD: is_subword, IS_WORD_START: is_word_start}
