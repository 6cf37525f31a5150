"""Running what a grid still lacks, spread over the processes."""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from tqdm import tqdm

from demoner.errors import DemonerError, first_line
from demoner.experiments.cells import Cell
from demoner.experiments.corpora import Corpora
from demoner.experiments.grid import Grid
from demoner.experiments.measuring import (
    Measured,
    measure_outside,
    measure_prompts,
    measure_tagger,
    train_source,
)
from demoner.experiments.outside import OutsideSettings
from demoner.experiments.records import Results
from demoner.runtime.reporting import notice, plural
from demoner.runtime.workers import Workers
from demoner.settings import Settings


@dataclass
class Experiment:
    corpora: Corpora
    results: Results
    keep_models: bool
    _source_errors: dict[str, str | None] = field(default_factory=dict)

    def run(self, grid: Grid) -> list[tuple[Cell, str]]:
        """Returns the cells that failed, each with its error."""
        # Every cell's device is looked for now, so that an absent one fails no cell.
        devices = dict.fromkeys(cell.settings.device for cell in grid.cells)
        workers, *_ = [Workers(device) for device in devices]
        # One process lists the missing cells, so that all agree even once results start to arrive.
        indices = workers.on_first(lambda: self._begin(grid))
        missing = [grid.cells[index] for index in indices]
        notice(
            f"{plural(len(grid.cells), 'cell')}: {len(grid.cells) - len(missing):,} done, "
            f"{len(missing):,} to run on {workers.describe()}"
        )
        self._train_sources(missing, workers)
        errors = workers.map(self._run_share, missing)
        return [(cell, error) for cell, error in zip(missing, errors, strict=True) if error]

    def _train_sources(self, cells: Sequence[Cell], workers: Workers) -> None:
        """Each source model is trained once, however many cells start from it."""
        by_source = {self._source_of(cell): cell for cell in cells if cell.source}

        def train_share(share: Sequence[Cell]) -> list[str | None]:
            return [self._train_source(cell) for cell in share]

        errors = workers.map(train_share, list(by_source.values()))
        self._source_errors = dict(zip(by_source, errors, strict=True))

    def _begin(self, grid: Grid) -> list[int]:
        self.results.describe(grid.title, grid.baseline)
        return [index for index, cell in enumerate(grid.cells) if not self.is_done(cell)]

    def is_done(self, cell: Cell) -> bool:
        wants_model = self.keep_models and cell.kind == "tagger"
        if wants_model and not self.results.model_folder(cell).exists():
            return False
        return self.results.is_done(cell, self.corpora.summary(cell))

    def _source_of(self, cell: Cell) -> str:
        return str(self.results.source_folder(self.corpora.summary(cell)))

    def _train_source(self, cell: Cell) -> str | None:
        """Returns the error, if there was one."""
        source = cell.source
        output = self.results.source_folder(self.corpora.summary(cell))
        if source is None or not isinstance(source.settings, Settings) or output.exists():
            return None
        notice(f"training the source model: {source.describe()}")
        try:
            settings = source.settings.model_copy(update={"terms": self.corpora.terms(source)})
            train_source(settings, self.corpora.parts(source, scored=False), output)
        except Exception as error:
            return f"its source model failed: {_cause(error)}"
        return None

    def _run_share(self, cells: Sequence[Cell]) -> list[str | None]:
        """Returns each cell's error, or None."""
        started = time.monotonic()
        errors = []
        for done, cell in enumerate(cells, 1):
            notice(f"cell {done:,} of {len(cells):,}: {cell.describe()}")
            try:
                found, measured = self._measure(cell)
                kept = self.results.keep_predictions(self.corpora.parts(cell)["test"], found)
                outcome = {"status": "done", **measured, "files": kept}
                verdict = f"F1 {100 * outcome['scores']['f1']:.2f}"
            except Exception as error:  # Whatever made this cell fail, the others still run.
                outcome = {"status": "failed", "error": _cause(error)}
                verdict = f"failed: {outcome['error']}"
            self.results.write(cell, self.corpora.summary(cell), outcome)
            errors.append(outcome.get("error"))
            left = (time.monotonic() - started) / done * (len(cells) - done)
            notice(f"cell {done:,}: {verdict}; time left {tqdm.format_interval(left)}")
            gc.collect()
            torch.cuda.empty_cache()
        return errors

    def _measure(self, cell: Cell) -> Measured:
        settings, parts = cell.settings, self.corpora.parts(cell)
        if isinstance(settings, OutsideSettings):
            return measure_outside(self.corpora.predictions(cell, settings), parts)
        if not isinstance(settings, Settings):
            return measure_prompts(settings, parts)
        if cell.source:
            source = self._source_of(cell)
            if error := self._source_errors[source]:
                raise DemonerError(error)
            settings = settings.model_copy(update={"source": source})
        settings = settings.model_copy(update={"terms": self.corpora.terms(cell)})
        keep_in = self.results.model_folder(cell) if self.keep_models else None
        return measure_tagger(settings, parts, keep_in)


def _cause(error: Exception) -> str:
    if isinstance(error, DemonerError):
        return str(error)
    return f"{type(error).__name__}: {first_line(error)}"
