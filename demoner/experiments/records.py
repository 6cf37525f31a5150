"""The results folder: one small versioned JSON file for each cell."""

import platform
import subprocess
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import demoner
from demoner.errors import DemonerError
from demoner.evaluation.scores import Entities, gold_entities
from demoner.experiments.cells import Cell, digest
from demoner.experiments.corpora import Part
from demoner.experiments.migrations import migrated
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import notice
from demoner.runtime.storage import atomic_file, check_writable, read_versioned, write_json

FORMAT_VERSION = 1
_DESCRIPTION = "experiment.json"
_LIBRARIES = ("torch", "transformers", "accelerate", "seqeval")
_FIELDS = {"kind": str, "status": str, "settings": dict, "chosen": dict, "data": dict}
_DONE_FIELDS = {"scores": dict, "seconds": dict, "figures": dict}

Record = dict[str, Any]


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def check_usable(self) -> None:
        folder = self.folder
        if folder.exists() and not folder.is_dir():
            raise DemonerError(f"cannot keep results in {folder}: it is a file")
        if (folder / _DESCRIPTION).exists():
            self.description()
        elif any(folder.glob("[!.]*")):
            raise DemonerError(f"{folder} holds files but no experiment; choose another folder")
        check_writable(folder / _DESCRIPTION)

    def describe(self, title: str, baseline: dict[str, Any] | None) -> None:
        content = {"format_version": FORMAT_VERSION, "title": title, "baseline": baseline}
        write_json(self.folder / _DESCRIPTION, content)

    def description(self) -> dict[str, Any]:
        path = self.folder / _DESCRIPTION
        if not path.is_file():
            cause = f"it has no {_DESCRIPTION}" if self.folder.is_dir() else "no such folder"
            raise DemonerError(f"{self.folder} holds no experiment: {cause}")
        return read_versioned(path, FORMAT_VERSION)

    def model_folder(self, cell: Cell) -> Path:
        return self.folder / "models" / self._path(cell).stem

    def source_folder(self, data: dict[str, Any]) -> Path:
        return self.folder / "sources" / data["source"]["hash"][:16]

    def is_done(self, cell: Cell, data: dict[str, Any]) -> bool:
        record = self._earlier.get(self._path(cell), {"status": "missing"})
        return bool(record["status"] == "done" and _hashes(record["data"]) == _hashes(data))

    def write(self, cell: Cell, data: dict[str, Any], outcome: Record) -> None:
        """An earlier result for the same cell is set aside, not lost."""
        path = self._path(cell)
        if path.exists():
            self._set_aside(path, cell)
        record = {
            "format_version": FORMAT_VERSION,
            "kind": cell.kind,
            **outcome,
            "chosen": cell.chosen,
            "settings": cell.stored,
            "data": data,
            "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "versions": _versions(),
        }
        write_json(path, record)

    def _set_aside(self, path: Path, cell: Cell) -> None:
        """The record is not parsed, so that a damaged one is kept too. A failure is not kept."""
        text = path.read_text("utf-8", "replace")
        if '"status": "failed"' not in text:
            copy = self.folder / "replaced" / f"{cell.name}_{digest(text)[:8]}.json"
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(path.read_bytes())

    def keep_predictions(self, test: Part, found: Entities) -> dict[str, str]:
        """Write what `evaluate` needs. Files are named by their content, so none is replaced."""
        files = {}
        gold = gold_entities(test.sentences)
        for role, entities in (("test", gold), ("predictions", found)):
            records = map(as_record, test.sentences, entities)
            text = "".join(f"{json_line(record)}\n" for record in records)
            files[role] = f"predictions/{role}_{digest(text)[:16]}.jsonl"
            with atomic_file(self.folder / files[role]) as draft:
                draft.write_text(text, "utf-8")
        return files

    def records(self) -> list[Record]:
        """In the order in which they finished."""
        found = [_read(path) for path in sorted(self.folder.glob("cells/[!.]*.json"))]
        return sorted(found, key=lambda record: str(record.get("finished")))

    @cached_property
    def _earlier(self) -> dict[Path, Record]:
        found = {}
        for path in self.folder.glob("cells/[!.]*.json"):
            try:
                found[path] = _read(path)
            except DemonerError as error:
                notice(f"{error}; the cell counts as missing")
        return found

    def _path(self, cell: Cell) -> Path:
        """A cell's name depends on today's defaults, so its record is found by its settings."""
        for path, record in self._earlier.items():
            if cell.deciding.items() <= record["settings"].items():
                return path
        path = self.folder / "cells" / f"{cell.name}.json"
        if path in self._earlier:  # A record made under other defaults has this name.
            return path.with_stem(digest(cell.stored)[:16])
        return path


def _read(path: Path) -> Record:
    record = read_versioned(path, FORMAT_VERSION)
    fields = _FIELDS | (_DONE_FIELDS if record.get("status") == "done" else {"error": str})
    for name, kind in fields.items():
        if not isinstance(record.get(name), kind):
            raise DemonerError(f"{path}: the record is damaged (it has no {name})")
    return record | {"settings": migrated(record["settings"])}


def _hashes(data: dict[str, Any]) -> dict[str, str]:
    return {role: part["hash"] for role, part in data.items()}


@cache
def _versions() -> dict[str, str | None]:
    versions = {"demoner": demoner.__version__, "commit": _commit()}
    versions["python"] = platform.python_version()
    return versions | {library: metadata.version(library) for library in _LIBRARIES}


def _commit() -> str | None:
    """Known only where demoner runs from a clone."""
    clone = Path(demoner.__file__).parent.parent
    if not (clone / ".git").exists():
        return None
    command = ["git", "-C", str(clone), "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
