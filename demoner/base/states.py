"""Reading inputs after a demonstration that opens with the types' names."""

from collections.abc import Sequence

import torch

from demoner.model.encoder import WordEncoder
from demoner.model.windows import Window, word_rows


def encode(
    encoder: WordEncoder, windows: Sequence[Window], types: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The words' states (words, hidden) and the names' (types, hidden), in one pass.

    All the windows have one demonstration, whose first parts are the names.
    """
    output_states, demo_states = encoder.with_demo(windows)
    first_and_last = torch.from_numpy(word_rows(windows))
    word_states = output_states.float()[first_and_last].mean(0)
    parts = demo_states.float().split([len(part) + 1 for part in windows[0].demo])
    name_states = [part[:-1].mean(0) for part in parts[:types]]  # Each ends in a separator.
    return word_states, torch.stack(name_states)
