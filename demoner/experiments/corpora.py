"""Each cell's sentences, from a folder of corpora. A file is read once."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from demoner.base.description import base_folder
from demoner.errors import DemonerError, unknown_name
from demoner.evaluation.predictions import read_predictions
from demoner.evaluation.scored_sets import scored_indices
from demoner.experiments.cells import READING_KEYS, Cell, digest, without_neutral
from demoner.experiments.grid import Grid
from demoner.experiments.outside import OutsideSettings
from demoner.io.labelled import is_tags_of_words_file, read_labelled
from demoner.io.unlabeled import read_unlabeled
from demoner.settings import ReadSettings, Settings
from demoner.text.documents import split_documents
from demoner.text.sampling import covering_sample
from demoner.text.sentence import Entity, Sentence
from demoner.training.data import EXAMPLE, sentences_digest


class _ImpossibleCell(DemonerError):
    """The data is sound, but cannot give this cell what it asks for."""


@dataclass(frozen=True)
class Part:
    """The data of one role. `origin` says which file it came from."""

    sentences: list[Sentence]
    hash: str
    origin: str

    @classmethod
    def of(cls, sentences: list[Sentence], origin: str) -> "Part":
        return cls(sentences, sentences_digest(sentences), origin)


class Corpora:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._computed: dict[str, Any] = {}

    def parts(self, cell: Cell, *, scored: bool = True) -> dict[str, Part]:
        """The cell's data under the settings' names: train, test, and any others that it uses.

        A cell that only trains a source model is not `scored`, and has no test data.
        """
        parts = {"test": self._test(cell)} if scored else {}
        parts["train"] = self._train(cell, scored)
        if cell.needs_dev and (dev := self._find(cell, "dev", cell.data.dev, "dev")):
            parts["dev"] = self._read(cell, dev, "dev")
        if cell.data.demos:
            parts["demos"] = self._read(cell, self._require(cell, "demos", cell.data.demos), None)
        if cell.data.unlabeled:
            parts["unlabeled"] = self._unlabeled(cell)
        if not isinstance(cell.settings, OutsideSettings):
            pool = parts.get("demos", parts["train"])
            with _as_impossible():
                cell.strategy.check(pool.sentences, cell.settings)
        return parts

    def summary(self, cell: Cell, *, scored: bool = True) -> dict[str, Any]:
        """What a record keeps of the data, and of any model that is a local folder."""
        summary: dict[str, Any] = {
            role: {"hash": part.hash, "records": len(part.sentences), "origin": part.origin}
            for role, part in self.parts(cell, scored=scored).items()
        }
        if cell.source:
            trained_on = self.summary(cell.source, scored=False)
            summary["source"] = {"hash": digest([without_neutral(cell.source.stored), trained_on])}
        if isinstance(cell.settings, OutsideSettings):
            found = [list(map(astuple, row)) for row in self.predictions(cell, cell.settings)]
            summary["predictions"] = {"hash": digest(found)}
        if terms := self.terms(cell):
            summary["terms"] = {"hash": hashlib.sha256(terms.read_bytes()).hexdigest()}
        for key in ("encoder", "source", "retrieval_model"):
            name = getattr(cell.settings, key, None)
            if name and Path(name).is_dir():
                summary[key] = {"hash": self._once(["model", name], _weights_digest, Path(name))}
        if isinstance(cell.settings, Settings) and cell.settings.uses_base:
            base = base_folder(cell.settings.base)  # A later release may ship another.
            summary["base"] = {"hash": self._once(["model", base], _weights_digest, base)}
        return summary

    def terms(self, cell: Cell) -> Path | None:
        return self._require(cell, "terms", cell.data.terms) if cell.data.terms else None

    def predictions(self, cell: Cell, settings: OutsideSettings) -> list[list[Entity]]:
        """For the scored records, from a file of just those or of the whole test data."""
        path = self._require(cell, "predictions", settings.predictions)
        whole, indices = self._whole_test(cell)
        reading = _reading(cell)
        key = [path, reading, self._test(cell).hash]
        return self._once(key, read_predictions, path, whole.sentences, indices, reading)

    def _once(self, key: Any, compute: Callable[..., Any], *arguments: Any) -> Any:
        name = repr(key)
        if name not in self._computed:
            self._computed[name] = compute(*arguments)
        return self._computed[name]

    def _folder(self, cell: Cell) -> Path:
        name = cell.data.corpus
        if name is None:
            return self._root if cell.data.train or cell.data.test else EXAMPLE
        if (self._root / name).is_dir():
            return self._root / name
        if name == "example":
            return EXAMPLE
        present = sorted(path.name for path in self._root.glob("[!.]*") if path.is_dir())
        error = unknown_name("corpus", name, [*present, "example"])
        raise DemonerError(f"{self._root}: {error}; --data names the folder that holds the corpora")

    def _find(self, cell: Cell, role: str, given: str | None, *stems: str) -> Path | None:
        """The file that the grid names, or else the corpus' file with the first of these stems."""
        folder = self._folder(cell)
        if given is not None:
            name = cell.file_name(given)
            path = folder / name
            if not path.exists():
                present = sorted(other.name for other in path.parent.glob("[!.]*"))
                raise DemonerError(f"{path.parent}: {unknown_name(f'{role} file', name, present)}")
            return path
        if cell.data.corpus is None and folder != EXAMPLE:
            return None
        for stem in stems:
            found = sorted([*folder.glob(stem), *folder.glob(f"{stem}.*")])
            found = [path for path in found if not is_tags_of_words_file(path)]
            if len(found) > 1:
                names = " and ".join(path.name for path in found)
                raise DemonerError(f"{folder} has {names}; choose one with '{role}: FILE'")
            if found:
                return found[0]
        return None

    def _require(self, cell: Cell, role: str, given: str | None, *stems: str) -> Path:
        if path := self._find(cell, role, given, *stems):
            return path
        patterns = ", ".join(f"{stem}.*" for stem in stems)
        raise DemonerError(
            f"{self._folder(cell)} has no {role} file ({patterns}); name one with '{role}: FILE'"
        )

    def _read(self, cell: Cell, path: Path, role: str | None) -> Part:
        reading = _reading(cell)

        def read() -> Part:
            return Part.of(read_labelled(path, reading, role=role), path.name)

        return self._once([path, reading, role], read)

    def _whole_test(self, cell: Cell) -> tuple[Part, list[int]]:
        """The whole test data, and the indices of the records that are scored."""
        whole = self._read(cell, self._require(cell, "test", cell.data.test, "test"), "test")
        choice = cell.data.paper_filter, cell.data.test_limit
        indices = self._once([whole.hash, choice], scored_indices, whole.sentences, "test", *choice)
        return whole, indices

    def _test(self, cell: Cell) -> Part:
        whole, indices = self._whole_test(cell)

        def select() -> Part:
            return Part.of([whole.sentences[index] for index in indices], whole.origin)

        return self._once([whole.hash, cell.data.paper_filter, cell.data.test_limit], select)

    def _train(self, cell: Cell, scored: bool) -> Part:
        """A published sample such as train_25_42.txt is read, and any other is drawn."""
        data = cell.data
        published = f"train_{data.size}_{data.sample}"
        stems = ["train_all", "train"] if data.size == "all" else [published, "train_all", "train"]
        path = self._require(cell, "train", data.train, *stems)
        pool = self._read(cell, path, "train")
        if scored and path == self._find(cell, "test", data.test, "test"):
            test = self._test(cell)
            pool = self._once(["without", pool.hash, test.hash], _without, pool, test)
        is_published = data.train is None and path.name.split(".")[0] == published
        if data.size == "all" or is_published:
            return pool
        return self._once([pool.hash, data.size, data.sample], _drawn, pool, data.size, data.sample)

    def _unlabeled(self, cell: Cell) -> Part:
        given = cell.data.unlabeled if isinstance(cell.data.unlabeled, str) else cell.data.train
        path = self._require(cell, "unlabeled", given, "train_all", "train", "dev")
        reading = _reading(cell)
        is_pool = cell.strategy.draws_on_raw_text

        def read() -> Part:
            return Part.of(read_unlabeled(path, reading, is_pool=is_pool), path.name)

        return self._once([path, reading, "unlabeled", is_pool], read)


def without_impossible(grid: Grid, corpora: Corpora) -> Grid:
    """This reads all the data, so a missing or damaged file is refused before any cell runs."""
    cells = []
    left_out = list(grid.left_out)
    for cell in grid.cells:
        try:
            corpora.summary(cell)
            cells.append(cell)
        except _ImpossibleCell as error:
            left_out.append((cell, str(error)))
    return replace(grid, cells=cells, left_out=left_out)


def _reading(cell: Cell) -> ReadSettings:
    return ReadSettings(**{key: getattr(cell.settings, key) for key in READING_KEYS})


@contextmanager
def _as_impossible() -> Iterator[None]:
    try:
        yield
    except DemonerError as error:
        raise _ImpossibleCell(str(error)) from None


def _drawn(pool: Part, size: int, seed: int) -> Part:
    with _as_impossible():
        drawn = covering_sample(split_documents(pool.sentences), size, seed)
    return Part.of(drawn, f"drawn from {pool.origin}")


def _without(pool: Part, test: Part) -> Part:
    """One file serves as both, so the scored sentences are not trained on or shown."""
    scored = {sentence.key for sentence in test.sentences}
    rest = [sentence for sentence in pool.sentences if sentence.key not in scored]
    if not rest:
        raise DemonerError(f"{pool.origin} is both train and test; set test_limit to divide it")
    return Part.of(rest, pool.origin)


def _weights_digest(folder: Path) -> str:
    hashes = []
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*.bin")]):
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)
