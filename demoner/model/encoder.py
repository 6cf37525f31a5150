"""Any Hugging Face encoder, run over packed rows where it allows that."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from demoner.model.attention import KeysAndValues, RowAttention, use_row_attention
from demoner.model.mps import GRAPH_CACHE
from demoner.model.packing import PackedRow, demo_sequences, pack
from demoner.model.saved_bert import SavedBert
from demoner.model.subwords import Ids, SpecialIds
from demoner.model.windows import DemoIds, Layout, Window, with_separators

DemoCache = tuple[DemoIds, KeysAndValues]


class WordEncoder(torch.nn.Module):
    def __init__(self, model: Any, layout: Layout, special: SpecialIds) -> None:
        super().__init__()
        self.model = model
        self.layout = layout
        self.special = special
        if layout.packed and not isinstance(model, SavedBert):
            use_row_attention(model)

    @property
    def device(self) -> torch.device:
        return self.model.device

    @property
    def hidden_size(self) -> int:
        return self.model.config.hidden_size

    def forward(self, windows: Sequence[Window], cache: DemoCache | None = None) -> torch.Tensor:
        """The states at the windows' outputs, in order: (outputs, hidden)."""
        if not self.layout.packed:
            return self._run_padded(windows)
        cached_demo, keys_and_values = cache or ((), None)
        row = pack(windows, self.layout, self.special, self._block_size(), cached_demo)
        states = self._run_packed(row, RowAttention(row, keys_and_values))
        return states[row.outputs]

    def with_demo(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
        """The states at the windows' outputs, and those of the demonstration that they all share.

        They are (outputs, hidden) and (the demonstration's subwords and separators, hidden).
        """
        demo = windows[0].demo
        if not (self.layout.packed and self.layout.one_way):
            states = self(windows)
            return states, self._demo_alone(demo) if demo else states[:0]
        row = pack(windows, self.layout, self.special, self._block_size())
        states = self._run_packed(row, RowAttention(row))
        demo_places: list[int] = []
        start = 0
        for ids in demo_sequences(demo, self.layout.demo_budget, self.special):
            demo_places += range(start + 1, start + len(ids))  # All but the start token.
            start += len(ids)
        return states[row.outputs], states[demo_places]

    def cache(self, demo: DemoIds) -> DemoCache | None:
        """A one-way demonstration's keys and values, which hold until the weights change."""
        if not (self.layout.one_way and demo):
            return None
        row = PackedRow()
        row.add_demo(demo, self.layout, self.special)
        attention = RowAttention(row, record=True)
        self._run_packed(row, attention)
        return demo, attention.recorded

    def _demo_alone(self, demo: DemoIds) -> torch.Tensor:
        """With full attention its states differ for each input, so it is read with none."""
        sequences = demo_sequences(demo, self.layout.max_length - 1, self.special)
        return self([Window(ids, tuple(range(1, len(ids))), demo=()) for ids in sequences])

    def _block_size(self) -> int:
        """Small blocks save arithmetic, which helps a CPU. A GPU is faster with large ones."""
        if self.device.type != "cpu":
            return 1024
        return 128 if self.training else 64

    def _run_packed(self, row: PackedRow, attention: RowAttention) -> torch.Tensor:
        """(subwords, hidden)"""
        blocks = row.blocks[row.cached :]
        GRAPH_CACHE.make_room(self.device, tuple(len(block.positions) for block in blocks))
        positions = [position for block in blocks for position in block.positions]
        output = self.model(
            input_ids=torch.tensor([row.ids], device=self.device),
            position_ids=torch.tensor([positions], device=self.device),
            row_attention=attention,
        )
        return output.last_hidden_state[0]

    def _run_padded(self, windows: Sequence[Window]) -> torch.Tensor:
        """(outputs, hidden)"""
        rows = [window.ids + with_separators(window.demo, self.special) for window in windows]
        output = self.model(**padded_inputs(rows, self.special.padding, self.device))
        states = output.last_hidden_state  # (windows, subwords, hidden)
        return torch.cat([states[row, list(window.outputs)] for row, window in enumerate(windows)])


def padded_inputs(
    rows: Sequence[Ids], padding_id: int, device: torch.device
) -> dict[str, torch.Tensor]:
    """`input_ids` and `attention_mask` for one forward pass, each (rows, longest row)."""
    ids = [torch.tensor(row) for row in rows]
    input_ids = pad_sequence(ids, batch_first=True, padding_value=padding_id)
    attention_mask = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
    GRAPH_CACHE.make_room(device, input_ids.shape)
    return {"input_ids": input_ids.to(device), "attention_mask": attention_mask.to(device)}


@torch.no_grad()
def packs_exactly(model: Any, layout: Layout, special: SpecialIds) -> bool:
    """Whether a packed row gives what the encoder gives for each sequence alone."""
    size = model.get_input_embeddings().num_embeddings
    windows = []
    for any_subwords in (range(size // 2, size // 2 + 3), range(size // 3, size // 3 + 5)):
        ids = (special.start, *any_subwords, special.separator)
        windows.append(Window(ids, outputs=tuple(range(len(ids))), demo=()))
    model.eval()
    alone = [model(input_ids=torch.tensor([window.ids])).last_hidden_state[0] for window in windows]
    own_attention = model.config._attn_implementation
    try:
        together = WordEncoder(model, layout, special)(windows)
        return torch.allclose(together, torch.cat(alone), atol=1e-3, rtol=1e-3)
    except (TypeError, ValueError, RuntimeError, IndexError):
        return False
    finally:
        model.set_attn_implementation(own_attention)
