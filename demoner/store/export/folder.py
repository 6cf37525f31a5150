"""Loading an exported folder, and saving it again."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.model.subwords import Subwords
from demoner.runtime.reporting import plural
from demoner.store.contents import check_files
from demoner.store.demonstrations import FixedDemonstration
from demoner.store.export.runtime import OnnxNetwork
from demoner.store.files import EXPORT_FILES, GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE
from demoner.store.manifest import Export, damaged, read_manifest
from demoner.store.model import LoadedModel, stored_predictor, stored_reports
from demoner.tagging.prediction import Predictor


@dataclass(kw_only=True)
class ExportedModel(LoadedModel):
    predictor: Predictor[OnnxNetwork]
    settings: dict[str, Any]
    reports: dict[str, Any]
    export: Export
    # The files are mapped into memory, so they can be saved even after their folder is gone.
    files: dict[str, mmap.mmap]

    def describe_device(self) -> str:
        return f"{plural(self.predictor.network.threads, 'CPU thread')} in {self.export.precision}"

    def write_network(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)


def load(path: Path, threads: int) -> ExportedModel:
    manifest = read_manifest(path)
    check_files(path, manifest)
    if manifest.export is None or not isinstance(manifest.demonstrations, FixedDemonstration):
        raise damaged(path, f"{MANIFEST_FILE} is not an export's")
    files = {name: _mapped(path / name) for name in EXPORT_FILES}
    try:
        subwords = Subwords(files[TOKENIZER_FILE][:].decode(), manifest.export.special_ids)
        network = OnnxNetwork(path / GRAPH_FILE, manifest, subwords, threads)
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors have no narrower base.
        raise DemonerError(
            f"{path}: the exported model is damaged ({first_line(error)}); export it again"
        ) from None
    demo_source = manifest.demonstrations.source()
    return ExportedModel(
        predictor=stored_predictor(path, manifest, network, demo_source, "cpu"),
        settings=manifest.settings,
        reports=stored_reports(path, manifest),
        export=manifest.export,
        files=files,
    )


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
