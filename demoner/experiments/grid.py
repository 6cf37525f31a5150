"""A YAML file of settings and lists of them, expanded into cells."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError, unknown_name
from demoner.experiments.cells import KEYS, TAGGER_KEYS, Cell
from demoner.settings import read_yaml

_KEYS = sorted(set().union(*KEYS.values()))
_LISTS = ("columns", "label_names")  # For these, a list is one value and not an axis.
_SLOWEST_FIRST = ("corpus", "size", "sample", "seed")
_MAX_CELLS = 100_000

Values = dict[str, Any]


@dataclass(frozen=True)
class Grid:
    """`left_out` pairs each impossible cell with the reason."""

    title: str
    cells: list[Cell]
    left_out: list[tuple[Cell, str]]
    baseline: Values | None


def read_grid(path: Path, overrides: Mapping[str, Any]) -> Grid:
    content = read_yaml(path)
    try:
        shared = _with_config(content, path.parent, (path.resolve(),), ("rows", "baseline"))
        baseline = shared.pop("baseline", None)
        rows = shared.pop("rows", [{}])
        if not (isinstance(rows, list) and rows):
            raise DemonerError("rows must be a list of settings, each starting with '- '")
        rows = [_with_config(row, path.parent, ()) for row in rows]
        forced = _with_config(dict(overrides), Path(), ())
        cells = _distinct_cells([_combinations(shared, row, forced) for row in rows])
        _check_used(set(shared).union(forced, *rows), cells)
        if baseline is not None:
            baseline = checked_baseline(baseline)
    except DemonerError as error:
        raise DemonerError(f"{path}: {error}") from None

    possible, left_out = [], []
    for cell in cells:
        try:
            cell.check_possible()
            possible.append(cell)
        except DemonerError as error:
            left_out.append((cell, str(error)))
    return Grid(path.stem, possible, left_out, baseline)


def checked_baseline(values: Any) -> Values:
    baseline = _single("the baseline", _with_config(values, Path(), ()))
    Cell.of(baseline | {"llm": "any"})  # This checks the settings that only prompts have.
    # Convert the values to the form that records have. YAML reads 1e-3 as text, for example.
    stored = Cell.of(baseline | {"llm": None}).chosen
    return {key: stored.get(key, value) for key, value in baseline.items()}


def _single(name: str, values: Values) -> Values:
    for key, value in values.items():
        if len(_options(key, value)) > 1:
            raise DemonerError(f"{name} has one {key}, not a list")
    return {key: _options(key, value)[0] for key, value in values.items()}


def _with_config(
    block: Any, folder: Path, parents: tuple[Path, ...], more_keys: tuple[str, ...] = ()
) -> Values:
    """The block with its keys checked, over the settings of the file that its `config` names.

    `parents` are the files that led to this block.
    """
    if not isinstance(block, dict):
        raise DemonerError(f"expected lines of 'setting: value', not {block!r}")
    values = {str(key).replace("-", "_"): value for key, value in block.items()}
    known_keys = [*_KEYS, "config", *more_keys]
    for key, value in values.items():
        if key not in known_keys:
            raise unknown_name("setting", key, known_keys)
        if value == []:
            raise DemonerError(f"{key} is an empty list, which leaves nothing to run")
    for key in values.keys() & {"corpus", "source"}:
        values[key] = [_nested(key, item, folder, parents) for item in _options(key, values[key])]

    config = values.pop("config", None)
    if config is None:
        return values
    if not isinstance(config, str):
        raise DemonerError("config names one file; give each file a row of its own")
    path = (folder / config).resolve()
    if path in parents:
        raise DemonerError(f"the config {config} includes itself")
    inherited = _with_config(read_yaml(folder / config), path.parent, (*parents, path), more_keys)
    return inherited | values


def _nested(key: str, item: Any, folder: Path, parents: tuple[Path, ...]) -> Any:
    """A corpus with settings of its own, or the settings that train a source."""
    if not isinstance(item, dict):
        return item
    more_keys = ("name",) if key == "corpus" else ()
    values = _single(f"a {key}", _with_config(item, folder, parents, more_keys))
    if key == "source":
        misplaced = values.keys() - (TAGGER_KEYS - {"source"})
        if misplaced:
            raise DemonerError(
                f"a source is a tagger trained from scratch, with no {min(misplaced)}"
            )
    return values


def _options(key: str, value: Any) -> list[Any]:
    return value if isinstance(value, list) and key not in _LISTS else [value]


def _combinations(shared: Values, row: Values, forced: Values) -> Iterator[Values]:
    """A corpus' own settings win over the shared ones, a row's over both, and `forced` over all."""
    axes = {key: _options(key, value) for key, value in (shared | row | forced).items()}
    count = math.prod(map(len, axes.values()))
    if count > _MAX_CELLS:
        raise DemonerError(f"{count:,} cells in one row, where {_MAX_CELLS:,} is the limit")
    corpora = (shared | row).get("corpus", [])
    described = {corpus.get("name"): corpus for corpus in corpora if isinstance(corpus, dict)}
    for combination in itertools.product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        corpus = values.get("corpus")
        if isinstance(corpus, str) and "corpus" in forced:  # It keeps what the grid says of it.
            corpus = described.get(corpus, corpus)
        if isinstance(corpus, dict):
            values |= {key: value for key, value in corpus.items() if key not in row | forced}
            values["corpus"] = corpus.get("name")
        yield values


def _distinct_cells(rows: list[Iterator[Values]]) -> list[Cell]:
    """All methods on one sample come together, so a stopped grid has whole pairs."""
    cells: dict[str, Cell] = {}
    for values in itertools.chain(*rows):
        cell = Cell.of(values)
        cells.setdefault(cell.name, cell)
    # Each axis keeps the order in which the grid first names its values.
    in_order = {
        key: list(dict.fromkeys(cell.stored[key] for cell in cells.values()))
        for key in _SLOWEST_FIRST
    }

    def position(cell: Cell) -> list[int]:
        return [values.index(cell.stored[key]) for key, values in in_order.items()]

    return sorted(cells.values(), key=position)


def _check_used(keys: set[str], cells: list[Cell]) -> None:
    causes = {
        "tagger": "taggers, but every cell has an llm or predictions",
        "prompt": "prompts, but no cell has an llm",
        "outside": "other systems, but no cell has predictions",
    }
    used = {"llm", "predictions"}
    for kind in {cell.kind for cell in cells}:
        used |= KEYS[kind]
    for kind, cause in causes.items():
        if unused := (keys - used) & KEYS[kind]:
            raise DemonerError(f"{min(unused)} is a setting of {cause}")
