"""Any Hugging Face encoder, run over packed rows where it allows that."""

from collections.abc import Sequence
from typing import Any

import torch

from demoner.model.attention import KeysAndValues, RowAttention, use_row_attention
from demoner.model.packing import PackedRow, pack
from demoner.model.saved_bert import SavedBert
from demoner.model.subwords import SpecialIds
from demoner.model.windows import DemoIds, Layout, Window, with_separators

DemoCache = tuple[DemoIds, KeysAndValues]


class WordEncoder(torch.nn.Module):
    def __init__(self, model: Any, layout: Layout, special: SpecialIds) -> None:
        super().__init__()
        self.model, self.layout, self.special = model, layout, special
        if layout.packed and not isinstance(model, SavedBert):
            use_row_attention(model)

    @property
    def device(self) -> torch.device:
        return self.model.device

    def forward(self, windows: Sequence[Window], cache: DemoCache | None = None) -> torch.Tensor:
        """The states at the windows' outputs, in order: (outputs, hidden)."""
        if not self.layout.packed:
            return self._padded_rows(windows)
        demo, keys_and_values = cache or ((), None)
        # Small blocks save arithmetic, which helps a CPU. A GPU is faster with a few large ones.
        block_size = 1024 if self.device.type != "cpu" else 128 if self.training else 64
        row = pack(windows, self.layout, self.special, block_size, demo)
        return self._run(row, RowAttention(row, keys_and_values))[row.outputs]

    def cache(self, demo: DemoIds) -> DemoCache | None:
        """A one-way demonstration's keys and values, which hold until the weights change."""
        if not (self.layout.one_way and demo):
            return None
        row = PackedRow()
        row.add_demo(demo, self.layout, self.special)
        attention = RowAttention(row, record=True)
        self._run(row, attention)
        return demo, attention.recorded

    def _run(self, row: PackedRow, attention: RowAttention) -> torch.Tensor:
        positions = [at for block in row.blocks[row.cached :] for at in block.positions]
        return self.model(
            input_ids=torch.tensor([row.ids], device=self.device),
            position_ids=torch.tensor([positions], device=self.device),
            row_attention=attention,
        ).last_hidden_state[0]

    def _padded_rows(self, windows: Sequence[Window]) -> torch.Tensor:
        rows = [
            torch.tensor(item.ids + with_separators(item.demo, self.special)) for item in windows
        ]
        pad = torch.nn.utils.rnn.pad_sequence
        states = self.model(
            input_ids=pad(rows, True, self.special.padding).to(self.device),
            attention_mask=pad([torch.ones_like(row) for row in rows], True).to(self.device),
        ).last_hidden_state
        return torch.cat([states[i, list(item.outputs)] for i, item in enumerate(windows)])


@torch.no_grad()
def packs_exactly(model: Any, layout: Layout, special: SpecialIds) -> bool:
    """Whether a packed row gives what the encoder gives for each sequence alone."""
    size = model.get_input_embeddings().num_embeddings
    windows = []
    for body in (range(size // 2, size // 2 + 3), range(size // 3, size // 3 + 5)):
        ids = (special.start, *body, special.separator)
        windows.append(Window(ids, tuple(range(len(ids))), ()))
    own = model.eval().config._attn_implementation
    alone = [model(input_ids=torch.tensor([item.ids])).last_hidden_state[0] for item in windows]
    try:
        together = WordEncoder(model, layout, special)(windows)
        return torch.allclose(together, torch.cat(alone), atol=1e-3, rtol=1e-3)
    except (TypeError, ValueError, RuntimeError, IndexError):
        return False
    finally:
        model.set_attn_implementation(own)
