"""A loaded model, and the files that describe one, whatever form its weights have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from demoner.demonstrations.record import VocabularyEntry
from demoner.demonstrations.strategies import stored_strategy
from demoner.errors import DemonerError, first_line
from demoner.evaluation.calibration import Calibration
from demoner.model.demo_source import DemoSource, FixedSource
from demoner.runtime.storage import atomic_folder, read_json, write_json
from demoner.store.card import model_card
from demoner.store.contents import checksums, keep_users_files
from demoner.store.location import DESCRIPTION_FILE, FORMAT_VERSION, check_destination
from demoner.tagging.prediction import Predictor
from demoner.text.terms import TermList

_TERMS_FILE = "terms.json"
_REPORTS = ("metrics", "search", "folds", "history")


class LoadedModel(ABC):
    """All that a folder holds. Each of `reports` is the JSON file of that name."""

    predictor: Predictor
    settings: dict[str, Any]
    reports: dict[str, Any]

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Fill an empty folder."""

    @abstractmethod
    def describe_device(self) -> str:
        """Where it tags, and in which precision."""

    def texts_held(self) -> list[str]:
        """The kinds of the user's own text that its folder would hold."""
        strategy = stored_strategy(self.settings["strategy"])
        shown = "raw text" if strategy.draws_on_raw_text else "labelled sentences"
        return [shown] * strategy.stores_sentences + ["terms"] * bool(self.predictor.terms)

    def save(self, path: Path, *, overwrite: bool) -> None:
        with new_folder(path, overwrite=overwrite) as draft:
            self.write(draft)


@contextmanager
def new_folder(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to fill; it becomes the model folder `path` if the block ends well."""
    check_destination(path, overwrite=overwrite)
    try:
        with atomic_folder(path, replace=overwrite) as draft:
            yield draft
            if overwrite and path.exists():
                keep_users_files(path, draft)
    except DemonerError:
        raise
    except Exception as error:  # On a full disk, each library raises an error of its own kind.
        kept = "; the model that was there is unchanged" if overwrite and path.exists() else ""
        raise DemonerError(f"cannot write {path}: {first_line(error)}{kept}") from None


def write_description(
    model: LoadedModel, folder: Path, export: dict[str, Any] | None = None
) -> None:
    """Call this last, since the description lists the folder's other files."""
    network = model.predictor.network
    description = {
        "format_version": FORMAT_VERSION,
        **({"export": export} if export else {}),
        "labels": network.labels,
        "layout": asdict(network.layout),
        "word_style": asdict(model.predictor.word_style),
        "demonstrations": _describe(model.predictor.demo_source),
        "settings": model.settings,
    }
    if calibration := model.predictor.calibration:
        description["calibration"] = asdict(calibration)
    for name, report in model.reports.items():
        write_json(folder / f"{name}.json", report)
    if terms := model.predictor.terms:
        write_json(folder / _TERMS_FILE, {"lists": [one.by_type for one in terms]})
    precision = export["precision"] if export else None
    card = model_card(
        network.labels, model.settings, model.reports["metrics"], precision, bool(terms)
    )
    (folder / "README.md").write_text(card, "utf-8", "backslashreplace")
    write_json(folder / DESCRIPTION_FILE, description | {"files": checksums(folder)})


def read_reports(path: Path) -> dict[str, Any]:
    files = {name: path / f"{name}.json" for name in _REPORTS}
    reports = {name: read_json(file) for name, file in files.items() if file.exists()}
    reports.setdefault("metrics", {"dev": None, "test": None})
    return reports


def stored_terms(path: Path, description: dict[str, Any]) -> tuple[TermList, ...]:
    has_terms = _TERMS_FILE in description.get("files", ())
    return tuple(map(TermList, read_json(path / _TERMS_FILE)["lists"])) if has_terms else ()


def stored_calibration(description: dict[str, Any]) -> Calibration | None:
    return Calibration(**description["calibration"]) if "calibration" in description else None


def fixed_source(parts: list[list[Any]]) -> FixedSource:
    def word(stored: Any) -> str:
        return stored if isinstance(stored, str) else VocabularyEntry(stored["entry"])

    return FixedSource(tuple(tuple(map(word, part)) for part in parts))


def _describe(source: DemoSource) -> dict[str, Any]:
    if isinstance(source, FixedSource):
        parts = [
            [{"entry": word} if isinstance(word, VocabularyEntry) else word for word in part]
            for part in source.parts
        ]
        return {"parts": parts}
    if source.strategy.draws_on_raw_text:
        return {
            "label_words": {},
            "pool": [],
            "raw": [" ".join(item.words) for item in source.pool],
        }
    pool = [
        {"text": item.text, "words": item.offsets, "spans": [asdict(span) for span in item.spans]}
        for item in source.pool
    ]
    return {"label_words": dict(source.render.label_words), "pool": pool}
