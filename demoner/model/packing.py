"""Many windows in one row with no padding, and each distinct demonstration in it once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from demoner.model.subwords import Ids, SpecialIds
from demoner.model.windows import DemoIds, Layout, Window, demo_length, with_separators


@dataclass
class Block:
    """A stretch of the row whose attention is computed at once.

    A subword sees its own sequence, and all of the blocks that `context` lists by index.
    `positions` and `sequences` have each subword's position id, and a number for its sequence.
    """

    context: tuple[int, ...] = ()
    positions: list[int] = field(default_factory=list)
    sequences: list[int] = field(default_factory=list)


@dataclass
class PackedRow:
    """The first `cached` blocks have no ids here: their keys and values are known already.

    `outputs` has the places in `ids` that words are tagged from.
    """

    ids: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    cached: int = 0

    def add(self, ids: Ids, first_position: int) -> None:
        """Add one sequence to the last block."""
        block = self.blocks[-1]
        sequence_number = len(block.positions)
        block.sequences += [sequence_number] * len(ids)
        block.positions += range(first_position, first_position + len(ids))
        self.ids += ids

    def add_demo(self, demo: DemoIds, layout: Layout, special: SpecialIds) -> tuple[int, ...]:
        """Add a one-way demonstration, and give its blocks' indices.

        One that is past the budget is cut into several blocks, which have the same positions.
        """
        first_block = len(self.blocks)
        for ids in demo_sequences(demo, layout.demo_budget, special):
            self.blocks.append(Block())
            self.add(ids, layout.first_position + layout.input_length)
        return tuple(range(first_block, len(self.blocks)))


def demo_sequences(demo: DemoIds, budget: int, special: SpecialIds) -> Iterator[Ids]:
    """A start token and up to `budget` subwords each, cut after a separator where there is one."""
    ids = with_separators(demo, special)
    while ids:
        fitting = ids[:budget]
        part_ends = [end for end, index in enumerate(fitting, 1) if index == special.separator]
        end = part_ends[-1] if part_ends else len(fitting)
        yield (special.start, *ids[:end])
        ids = ids[end:]


def pack(
    windows: Sequence[Window],
    layout: Layout,
    special: SpecialIds,
    block_size: int,
    cached_demo: DemoIds = (),
) -> PackedRow:
    """One-way demonstrations come first in the row, and then the windows in their order.

    Attention grows with the square of a block's size, so a row has many small blocks.
    """
    row = PackedRow()
    contexts = {cached_demo: row.add_demo(cached_demo, layout, special)}
    row.ids = []
    row.cached = len(row.blocks)
    if layout.one_way:
        for window in windows:
            if window.demo not in contexts:
                contexts[window.demo] = row.add_demo(window.demo, layout, special)
    block = None
    for window in windows:
        if layout.one_way:
            ids = window.ids
            context = contexts[window.demo]
        else:
            ids = window.ids + with_separators(window.demo, special)
            context = ()
        if not block or block.context != context or len(block.positions) + len(ids) > block_size:
            block = Block(context)
            row.blocks.append(block)
        row.outputs += [len(row.ids) + place for place in window.outputs]
        row.add(ids, layout.first_position)
    return row


def batches(
    groups: Sequence[Sequence[Window]], layout: Layout, budget: int, cached_demo: DemoIds = ()
) -> Iterator[slice]:
    """Runs of `groups` that cost about `budget` subwords each. A group is never divided."""
    start = 0
    cost = 0
    demos_in_row = {cached_demo}
    for index, group in enumerate(groups):
        for window in group:
            cost += len(window.ids)
            if not (layout.one_way and window.demo in demos_in_row):
                cost += demo_length(window.demo)
            demos_in_row.add(window.demo)
        if cost >= budget or index == len(groups) - 1:
            yield slice(start, index + 1)
            start = index + 1
            cost = 0
            demos_in_row = {cached_demo}
