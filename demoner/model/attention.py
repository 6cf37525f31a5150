"""Attention over a packed row, plugged into the encoder through transformers' interface."""

from typing import Any

import torch

from demoner.model.packing import Block, PackedRow

_IMPLEMENTATION = "demoner"

# For each layer, each block's keys and values, of shape (1, heads, subwords, head size).
KeysAndValues = list[list[tuple[torch.Tensor, torch.Tensor]]]


class RowAttention:
    """One forward pass over a row. With `record`, it keeps the keys and values for later rows."""

    def __init__(
        self, row: PackedRow, cache: KeysAndValues | None = None, record: bool = False
    ) -> None:
        self.recorded: KeysAndValues = []
        self._row, self._cache, self._record = row, cache, record
        self._blocks = row.blocks[row.cached :]
        self._masks: dict[int | None, list[torch.Tensor | None]] = {}
        # We count the layers ourselves, because ALBERT runs one module for all of them.
        self._layer = 0

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        reach: int | None,
        **options: Any,
    ) -> torch.Tensor:
        """From (1, heads, subwords, head size) to (1, subwords, heads, head size)."""
        sizes = [len(block.positions) for block in self._blocks]
        own = list(zip(key.split(sizes, 2), value.split(sizes, 2), strict=True))
        known = self._cache[self._layer] + own if self._cache else own
        if self._record:
            self.recorded.append(own)
        self._layer += 1
        if reach not in self._masks:
            self._masks[reach] = [self._mask(block, reach, key.device) for block in self._blocks]
        outputs = []
        for block, queries, (keys, values), mask in zip(
            self._blocks, query.split(sizes, 2), own, self._masks[reach], strict=True
        ):
            if block.context:
                keys = torch.cat([*(known[index][0] for index in block.context), keys], 2)
                values = torch.cat([*(known[index][1] for index in block.context), values], 2)
            output = torch.nn.functional.scaled_dot_product_attention(
                queries, keys, values, mask, **options
            )
            outputs.append(output.transpose(1, 2))
        return torch.cat(outputs, 1)

    def _mask(self, block: Block, reach: int | None, device: torch.device) -> torch.Tensor | None:
        """(block, context + block): what each subword may attend to. None means everything."""
        if reach is None and block.sequences[-1] == 0:
            return None
        context = [at for index in block.context for at in self._row.blocks[index].positions]
        sequences = torch.tensor(block.sequences)
        sees = torch.nn.functional.pad(sequences[:, None] == sequences, (len(context), 0), value=1)
        if reach is not None:  # A sliding window, as in ModernBERT's local layers.
            seen = torch.tensor(context + block.positions)
            sees &= (torch.tensor(block.positions)[:, None] - seen).abs() < reach
        return sees.to(device)


def _forward(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    row_attention: RowAttention,
    dropout: float = 0.0,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    output = row_attention.attend(
        query, key, value, sliding_window, dropout_p=dropout, scale=scaling
    )
    return output, None


def use_row_attention(model: Any) -> None:
    """Make a transformers model leave its attention to the `row_attention` that it is passed."""
    from transformers import AttentionInterface

    AttentionInterface.register(_IMPLEMENTATION, _forward)
    model.set_attn_implementation(_IMPLEMENTATION)
