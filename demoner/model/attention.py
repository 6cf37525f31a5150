"""Attention over a packed row, plugged into the encoder through transformers' interface."""

from typing import Any

import torch
from torch.nn import functional

from demoner.model.mps import for_attention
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
        self._row = row
        self._cache = cache
        self._record = record
        self._blocks = row.blocks[row.cached :]
        # Each block's mask, for each sliding window that the encoder's layers have.
        self._masks: dict[int | None, list[torch.Tensor | None]] = {}
        # We count the layers ourselves, because ALBERT runs one module for all of them.
        self._layer = 0

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        sliding_window: int | None,
        **options: Any,
    ) -> torch.Tensor:
        """From (1, heads, subwords, head size) to (1, subwords, heads, head size)."""
        sizes = [len(block.positions) for block in self._blocks]
        own = list(zip(key.split(sizes, 2), value.split(sizes, 2), strict=True))
        known = self._cache[self._layer] + own if self._cache else own
        if self._record:
            self.recorded.append(own)
        self._layer += 1

        masks = self._masks_for(sliding_window, key.device)
        outputs = []
        for block, queries, (keys, values), mask in zip(
            self._blocks, query.split(sizes, 2), own, masks, strict=True
        ):
            if block.context:
                context_keys = [known[index][0] for index in block.context]
                context_values = [known[index][1] for index in block.context]
                keys = torch.cat([*context_keys, keys], 2)
                values = torch.cat([*context_values, values], 2)
            output = functional.scaled_dot_product_attention(
                for_attention(queries), for_attention(keys), for_attention(values), mask, **options
            )
            outputs.append(output.transpose(1, 2))
        return torch.cat(outputs, 1)

    def _masks_for(
        self, sliding_window: int | None, device: torch.device
    ) -> list[torch.Tensor | None]:
        if sliding_window not in self._masks:
            masks = [self._mask(block, sliding_window, device) for block in self._blocks]
            self._masks[sliding_window] = masks
        return self._masks[sliding_window]

    def _mask(
        self, block: Block, sliding_window: int | None, device: torch.device
    ) -> torch.Tensor | None:
        """(block, context + block): what each subword may attend to. None means everything."""
        is_one_sequence = block.sequences[-1] == block.sequences[0]
        if sliding_window is None and is_one_sequence:
            return None
        context_positions = [
            position for index in block.context for position in self._row.blocks[index].positions
        ]
        sequences = torch.tensor(block.sequences)
        same_sequence = sequences[:, None] == sequences
        mask = functional.pad(same_sequence, (len(context_positions), 0), value=True)
        if sliding_window is not None:  # As in ModernBERT's local layers.
            query_positions = torch.tensor(block.positions)
            key_positions = torch.tensor(context_positions + block.positions)
            distances = (query_positions[:, None] - key_positions).abs()
            mask &= distances < sliding_window
        return mask.to(device)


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
