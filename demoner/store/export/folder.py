"""Loading an exported folder, and saving it again."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.model.subwords import SpecialIds, Subwords
from demoner.model.windows import Layout
from demoner.runtime.reporting import plural
from demoner.store.contents import check_contents
from demoner.store.export.files import DATA_FILE, GRAPH_FILE, TOKENIZER_FILE
from demoner.store.export.runtime import OnnxNetwork
from demoner.store.location import read_description
from demoner.store.model import (
    LoadedModel,
    fixed_source,
    read_reports,
    stored_calibration,
    stored_terms,
    write_description,
)
from demoner.tagging.prediction import Predictor
from demoner.text.words import WordStyle


@dataclass
class ExportedModel(LoadedModel):
    predictor: Predictor
    settings: dict[str, Any]
    reports: dict[str, Any]
    export: dict[str, Any]
    # The files are mapped into memory, so they can be saved even after their folder is gone.
    files: dict[str, mmap.mmap]
    threads: int

    def describe_device(self) -> str:
        return f"{plural(self.threads, 'CPU thread')} in {self.export['precision']}"

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        write_description(self, folder, self.export)


def load(path: Path, threads: int) -> ExportedModel:
    description = read_description(path)
    check_contents(path, description)
    reports = read_reports(path)
    try:
        files = {name: _mapped(path / name) for name in (GRAPH_FILE, DATA_FILE, TOKENIZER_FILE)}
        export, layout = description["export"], Layout(**description["layout"])
        subwords = Subwords(files[TOKENIZER_FILE][:].decode(), SpecialIds(**export["special_ids"]))
        predictor = Predictor(
            OnnxNetwork(path / GRAPH_FILE, description["labels"], subwords, layout, threads),
            fixed_source(description["demonstrations"]["parts"]),
            WordStyle.from_json(description["word_style"]),
            stored_terms(path, description),
            stored_calibration(description),
        )
        return ExportedModel(predictor, description["settings"], reports, export, files, threads)
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors have no narrower base.
        raise DemonerError(
            f"{path}: the exported model is damaged ({first_line(error)}); export it again"
        ) from None


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
