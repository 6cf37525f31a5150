"""An exported network, run by ONNX Runtime on the CPU."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from demoner.model.decoding import Array, Transitions
from demoner.model.emitter import Emitter
from demoner.model.subwords import Subwords
from demoner.model.windows import Layout, Window, with_separators
from demoner.store.export.files import CRF_OUTPUTS, EMISSIONS, INPUTS
from demoner.text.schemes import iobes_tags

_CELLS_AT_ONCE = 256


class OnnxNetwork(Emitter):
    """Each thread runs whole batches, which is faster than sharing each operator among threads."""

    def __init__(
        self, graph: Path, labels: Sequence[str], subwords: Subwords, layout: Layout, threads: int
    ) -> None:
        self.labels, self.tags = list(labels), iobes_tags(labels)
        self.subwords, self.layout, self._threads = subwords, layout, threads
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Errors are raised; logging them too would repeat them.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        any_window = Window((subwords.special.unknown,), (0,), ())
        crf = self._session.run(CRF_OUTPUTS, self._inputs([any_window]))
        self._transitions = Transitions(*(scores.astype(np.float64) for scores in crf))
        if len(self._transitions.start) != len(self.tags):
            raise ValueError("the graph's tags are not those of its labels")

    def transitions(self) -> Transitions:
        return self._transitions

    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        def score(batch: list[int]) -> tuple[list[int], Array]:
            feed = self._inputs([inputs[index] for index in batch])
            return batch, self._session.run([EMISSIONS], feed)[0]

        with ThreadPoolExecutor(self._threads) as pool:
            yield from pool.map(score, self._batches(inputs))

    def _ids(self, window: Window) -> tuple[int, ...]:
        if self.layout.one_way:  # The graph holds the demonstration's keys and values.
            return window.ids
        return window.ids + with_separators(window.demo, self.subwords.special)

    def _batches(self, inputs: Sequence[Window]) -> Iterator[list[int]]:
        """Windows of like length, and few enough that every thread gets some."""
        lengths = [len(self._ids(window)) for window in inputs]
        order = sorted(range(len(inputs)), key=lambda index: -lengths[index])
        start, cells = 0, min(_CELLS_AT_ONCE, sum(lengths) // self._threads)
        while start < len(order):
            size = max(1, cells // lengths[order[start]])
            yield order[start : start + size]
            start += size

    def _inputs(self, windows: Sequence[Window]) -> dict[str, np.ndarray]:
        rows = [self._ids(window) for window in windows]
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        is_subword, is_word_start = np.zeros((2, *ids.shape), bool)
        for index, (row, window) in enumerate(zip(rows, windows, strict=True)):
            ids[index, : len(row)] = row
            is_subword[index, : len(row)] = True
            is_word_start[index, list(window.outputs)] = True
        return dict(zip(INPUTS, (ids, is_subword, is_word_start), strict=True))
