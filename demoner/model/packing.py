"""Many windows in one row with no padding, and each distinct demonstration in it once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from demoner.model.subwords import Ids, SpecialIds
from demoner.model.windows import DemoIds, Layout, Window, demo_length, with_separators


@dataclass
class Block:
    """A stretch of the row whose attention is computed at once.

    A subword sees its own sequence, and all of the blocks that `context` lists by index.
    """

    context: tuple[int, ...] = ()
    positions: list[int] = field(default_factory=list)
    sequences: list[int] = field(default_factory=list)


@dataclass
class PackedRow:
    """The first `cached` blocks have no ids here: their keys and values are known already."""

    ids: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    cached: int = 0

    def add(self, ids: Ids, first_position: int) -> None:
        block = self.blocks[-1]
        block.sequences += [len(block.positions)] * len(ids)
        block.positions += range(first_position, first_position + len(ids))
        self.ids += ids

    def add_demo(self, demo: DemoIds, layout: Layout, special: SpecialIds) -> tuple[int, ...]:
        """Add a one-way demonstration. Past the budget, more blocks reuse the same positions."""
        first_block = len(self.blocks)
        ids, budget = with_separators(demo, special), layout.demo_budget
        while ids:
            ends = [end for end, i in enumerate(ids[:budget], 1) if i == special.separator]
            end = ends[-1] if ends else budget
            self.blocks.append(Block())
            self.add((special.start, *ids[:end]), layout.first_position + layout.input_length)
            ids = ids[end:]
        return tuple(range(first_block, len(self.blocks)))


def pack(
    windows: Sequence[Window],
    layout: Layout,
    special: SpecialIds,
    block_size: int,
    cached_demo: DemoIds = (),
) -> PackedRow:
    """Attention grows with the square of a block's size, so a row has many small blocks."""
    row = PackedRow()
    contexts = {cached_demo: row.add_demo(cached_demo, layout, special)}
    row.ids, row.cached = [], len(row.blocks)
    if layout.one_way:
        for window in windows:
            if window.demo not in contexts:
                contexts[window.demo] = row.add_demo(window.demo, layout, special)
    block = None
    for window in windows:
        if layout.one_way:
            ids, context = window.ids, contexts[window.demo]
        else:
            ids, context = window.ids + with_separators(window.demo, special), ()
        if not block or block.context != context or len(block.positions) + len(ids) > block_size:
            row.blocks.append(block := Block(context))
        row.outputs += [len(row.ids) + start for start in window.outputs]
        row.add(ids, layout.first_position)
    return row


def batches(
    groups: Sequence[Sequence[Window]], layout: Layout, budget: int, cached_demo: DemoIds = ()
) -> Iterator[slice]:
    """Runs of `groups` that cost about `budget` subwords each. A group is never divided."""
    start, cost, seen = 0, 0, {cached_demo}
    for index, group in enumerate(groups):
        for window in group:
            shared = layout.one_way and window.demo in seen
            cost += len(window.ids) + (0 if shared else demo_length(window.demo))
            seen.add(window.demo)
        if cost >= budget or index == len(groups) - 1:
            yield slice(start, index + 1)
            start, cost, seen = index + 1, 0, {cached_demo}
